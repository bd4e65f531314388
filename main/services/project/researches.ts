import { join } from 'node:path';
import { writeFileSync as writeAtomically } from 'atomically';
import { stringify } from 'smol-toml';
import { refresh } from '#main/engine/modes/autoresearch/intake.ts';
import { editProject } from '#main/system/settings/edit.ts';
import { loadSettings, projectKey, type ProjectSettings } from '#main/system/settings/load.ts';
import { specFromTop } from '#main/system/settings/subfolder.ts';
import { findCampaign, listCampaigns, readState } from '#main/system/store/campaigns.ts';
import type { SavedResearch } from '#shared/api/research.ts';
import type { ResearchSpec } from '#shared/autoresearch/spec.ts';
import { BelayError } from '#shared/errors.ts';
import { isUnfinished, type CampaignState } from '#shared/ledger/state.ts';

// A project's researches: the tables of its belay.toml, and over them those in the user's config.toml.

interface Named {
  repo: string;
  folder: string;
  name: string;
}

function isOwn({ user }: ProjectSettings, { repo, folder, name }: Named): boolean {
  return Object.hasOwn(user.projects?.[projectKey(user, join(repo, folder)) ?? '']?.research ?? {}, name);
}

/** The campaign that drafted this research's benchmark, until it is merged or discarded. */
function draftedBy({ repo, name }: Named): CampaignState | undefined {
  return listCampaigns(repo)
    .campaigns.filter((it) => it.mode === 'autoresearch' && it.name === name)
    .filter(({ status }) => isUnfinished(status) || status === 'ready')
    .map(({ id }) => readState(findCampaign(id)))
    .find(({ research }) => research.draft);
}

function write({ repo, folder, name }: Named, spec: ResearchSpec): void {
  editProject(join(repo, folder), (entry) => ({ ...entry, research: { ...entry.research, [name]: spec } }));
}

export function listResearches(repo: string, folder: string): SavedResearch[] {
  const project = loadSettings(repo, folder);
  return Object.entries(project.research).map(([name, spec]) => {
    const drafter = draftedBy({ repo, folder, name });
    const unmerged = drafter?.commits.length ? drafter.start.id : undefined;
    return { name, spec, own: isOwn(project, { repo, folder, name }), unmerged };
  });
}

/** A campaign that drafted its benchmark goes by its own copy of the settings, so that copy is changed too. */
export function saveResearch(research: Named, spec: ResearchSpec): void {
  const drafter = draftedBy(research);
  if (!drafter || !isUnfinished(drafter.status)) return write(research, spec);
  const files = findCampaign(drafter.start.id);
  const text = stringify(specFromTop(research.folder, spec));
  // For its refusal alone: the campaign takes the change in when it is resumed.
  refresh(drafter, files, text);
  write(research, spec);
  writeAtomically(files.draft, text);
}

export function removeResearch(research: Named): void {
  const { repo, folder, name } = research;
  if (!isOwn(loadSettings(repo, folder), research))
    throw new BelayError('usage', `${name} is not in your own settings. Remove its table from belay.toml.`);
  editProject(join(repo, folder), ({ research: { [name]: _removed, ...others } = {}, ...entry }) =>
    Object.keys(others).length > 0 ? { ...entry, research: others } : entry,
  );
}

/** Adds an approved benchmark to the project's researches, unless one has that name already. */
export function listDrafted({ start: { repo, name }, settings: { folder = '' }, research }: CampaignState): void {
  if (research.spec && !Object.hasOwn(loadSettings(repo, folder).research, name))
    write({ repo, folder, name }, research.spec);
}
