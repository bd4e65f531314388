import { join } from 'node:path';
import type { Sitting } from '#shared/ledger/rows.ts';
import type { Pack } from '#shared/pack.ts';
import type { Mode } from '../director/mode.ts';
import type { Base } from '../git/repository.ts';
import { Ledger } from '../store/ledger.ts';
import { campaignFiles, campaignsFolder, projectFolder } from '../store/paths.ts';
import { claim } from '../workspace/pool.ts';
import { startFromBase, type Site } from '../workspace/site.ts';
import type { NewCampaign } from './admission.ts';

export interface Beginning extends Pick<Sitting, 'agent' | 'settings'> {
  mode: Mode['name'];
  pack: Pack;
  base: Base;
  campaign: NewCampaign;
}

/** Fetches the base, creates the branch, and writes the first state. */
export async function begin(site: Site, { mode, pack, base, campaign, agent, settings }: Beginning): Promise<Ledger> {
  const { id, name, branch, entries } = campaign;
  const { repo, tree: workspace } = site.workspace;
  claim(site.workspace, id);
  const tree = await startFromBase(site, base, branch);
  return Ledger.create(campaignFiles(join(campaignsFolder(projectFolder(repo)), id)), [
    {
      type: 'started',
      id,
      mode,
      name,
      repo,
      branch,
      base: base.branch,
      base_commit: base.commit,
      workspace,
      tree,
      agent,
      settings,
      pack,
    },
    ...entries,
  ]);
}
