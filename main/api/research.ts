import { chartPicture, resultsTable } from '#main/engine/modes/autoresearch/exports.ts';
import { findResearch } from '#main/engine/modes/autoresearch/intake.ts';
import { listResearches, removeResearch, saveResearch } from '#main/services/project/researches.ts';
import { specFromTop } from '#main/system/settings/subfolder.ts';
import { findCampaign, readState } from '#main/system/store/campaigns.ts';
import { openedFolder } from '#main/system/store/projects.ts';
import type { Handlers } from '#shared/api/contract.ts';
import type { Host } from './host.ts';

const trials = new Map<string, AbortController>();

export const handlers: Handlers<'research', Host> = {
  list: ({ repo, folder = openedFolder(repo) }) => listResearches(repo, folder),

  async trial({ repo, folder = openedFolder(repo), research, base }, host) {
    const { tryMeasurement } = await import('#main/services/doctor/trial.ts');
    const spec = typeof research === 'string' ? findResearch(repo, research, folder) : specFromTop(folder, research);
    const controller = new AbortController();
    trials.get(repo)?.abort();
    trials.set(repo, controller);
    return tryMeasurement({
      repo,
      folder,
      spec,
      base,
      signal: AbortSignal.any([host.signal, controller.signal]),
      onProgress: (text) => host.emit({ type: 'progress', id: repo, line: { tone: 'plain', text } }),
    });
  },

  cancelTrial: ({ repo }) => trials.get(repo)?.abort(),

  save: ({ repo, folder = openedFolder(repo), name, spec }) => saveResearch({ repo, folder, name }, spec),

  remove: ({ repo, folder = openedFolder(repo), name }) => removeResearch({ repo, folder, name }),

  export: ({ id, file }) => (file === 'results.tsv' ? resultsTable : chartPicture)(readState(findCampaign(id))),
};
