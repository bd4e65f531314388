import { join } from 'node:path';
import type { Entry, Sitting } from '#shared/ledger/rows.ts';
import type { Pack } from '#shared/pack.ts';
import type { Mode } from '../director/mode.ts';
import { treeOf } from '../git/refs.ts';
import type { Base } from '../git/repository.ts';
import { Ledger } from '../store/ledger.ts';
import { campaignFiles, campaignsFolder, projectFolder } from '../store/paths.ts';
import { workspacesFolder } from '../workspace/layout.ts';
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
export async function begin(site: Site, beginning: Beginning): Promise<Ledger> {
  const { base, campaign } = beginning;
  const { repo, tree: workspace } = site.workspace;
  claim(site.workspace, campaign.id);
  return createLedger(repo, beginning, { workspace, tree: await startFromBase(site, base, campaign.branch) });
}

/** Stands for the workspace of a campaign that has not had one yet. Nothing is ever there. */
export function noWorkspace(repo: string): string {
  return join(workspacesFolder(repo), 'none');
}

/** Writes the first state alone. The workspace and the branch come when the campaign leaves the queue. */
export async function beginQueued(repo: string, beginning: Beginning, queued: Entry<'queued'>): Promise<Ledger> {
  const tree = await treeOf(repo, beginning.base.commit);
  return createLedger(repo, beginning, { workspace: noWorkspace(repo), tree }, queued);
}

function createLedger(
  repo: string,
  { mode, pack, base, campaign, agent, settings }: Beginning,
  { workspace, tree }: Pick<Sitting, 'workspace' | 'tree'>,
  ...more: Entry[]
): Promise<Ledger> {
  const { id, name, branch, entries } = campaign;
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
    ...more,
  ]);
}
