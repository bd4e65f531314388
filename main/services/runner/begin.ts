import { join } from 'node:path';
import type { Mode } from '#main/engine/director/mode.ts';
import { noWorkspace } from '#main/runtime/workspace/layout.ts';
import { claim } from '#main/runtime/workspace/pool.ts';
import type { SandboxedWorkspace } from '#main/runtime/workspace/sandboxed-workspace.ts';
import { treeOf } from '#main/system/git/refs.ts';
import type { Base } from '#main/system/git/repository.ts';
import { campaignFiles, campaignsFolder } from '#main/system/store/campaign-files.ts';
import { projectFolder } from '#main/system/store/home.ts';
import { markRepository } from '../project/identity.ts';
import { Ledger } from '#main/system/store/ledger.ts';
import type { Entry, RunSetup } from '#shared/ledger/rows.ts';
import type { Pack } from '#shared/schemas/pack.ts';
import type { NewCampaign } from './admission.ts';

export interface Beginning extends Pick<RunSetup, 'agent' | 'settings'> {
  mode: Mode['name'];
  pack: Pack;
  base: Base;
  campaign: NewCampaign;
}

/** Fetches the base, creates the branch, and writes the first state. */
export async function begin(workspace: SandboxedWorkspace, beginning: Beginning): Promise<Ledger> {
  const { base, campaign } = beginning;
  const { repo, tree } = workspace.folders;
  claim(workspace.folders, campaign.id);
  return createLedger(repo, beginning, {
    workspace: tree,
    tree: await workspace.startFrom(base, campaign.branch),
  });
}

/** Writes the first state alone. The workspace and the branch come when the campaign leaves the queue. */
export async function beginQueued(repo: string, beginning: Beginning, queued: Entry<'queued'>): Promise<Ledger> {
  const tree = await treeOf(repo, beginning.base.commit);
  return createLedger(repo, beginning, { workspace: noWorkspace(repo), tree }, queued);
}

async function createLedger(
  repo: string,
  { mode, pack, base, campaign, agent, settings }: Beginning,
  { workspace, tree }: Pick<RunSetup, 'workspace' | 'tree'>,
  ...more: Entry[]
): Promise<Ledger> {
  const { id, name, branch, entries } = campaign;
  await markRepository(repo);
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
