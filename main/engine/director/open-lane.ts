import type { Agent } from '#main/runtime/agents/worker.ts';
import type { Executor } from '#main/runtime/jobs/job.ts';
import type { Workspace } from '#main/runtime/workspace/workspace.ts';
import type { LaneLedger } from '#main/system/store/lane-ledger.ts';
import type { Lane } from '#shared/ledger/lane.ts';
import { bring, campaignRef, laneRef } from './commits.ts';
import { adoptFiles } from './resume.ts';

/** What one lane works with. */
export interface LaneTools {
  workspace: Workspace;
  executor: Executor;
  /** The chosen agent, then its fallbacks. */
  agents: [Agent, ...Agent[]];
  reviewer?: Agent;
  escalations?: Agent[];
}

export interface FurtherLane extends LaneTools {
  /** The workspace still has this lane's files. */
  intact: boolean;
  /** Marks the workspace as the campaign's. */
  claim(): void;
}

/** Where the director gets the lanes after the first. Their workspaces are the giver's to close. */
export interface LaneSource {
  open(lane: Lane): Promise<FurtherLane>;
  /** Leave to run one more lane on this machine, until it is disposed of. Null while there is no room. */
  takeSlot(): Promise<Disposable | null>;
}

/** Brings a further lane's workspace in line with the ledger, as a resume does for the first. */
export async function enterLane(ledger: LaneLedger, further: FurtherLane, home: Workspace): Promise<void> {
  const { workspace, intact } = further;
  const { state } = ledger;
  const { head: tip } = state.campaign;
  await bring(workspace, home, state.baseCommit, campaignRef(state, 'taken/base'));
  await bring(workspace, home, tip.commit, laneRef(state, 'tip'));
  // With a Slurm job at work in the files, `rejoinJobs` sees to them once that has ended.
  const isLent = intact && !!workspace.takeBack;
  const found = isLent
    ? state.lane.tree
    : intact
      ? await adoptFiles(ledger.state, workspace)
      : await recover(ledger, workspace, home);
  const tree = found ?? tip.tree;
  if (!found && state.campaign.head !== tip) return enterLane(ledger, further, home);
  // Recorded before the files are rearranged: if this runner dies, the next must not take them for the work.
  ledger.append({ type: 'lane_opened', workspace: workspace.path, tree, ...(!found && { lost: true }) });
  further.claim();
  workspace.excludeAs(home.path, { only: !intact });
  if (isLent) return;
  if (!intact) await workspace.workTree.scrub(tree, { ignored: false });
  await workspace.workTree.checkout(tree);
  await workspace.copyGrantedFiles();
}

/** The lane's work, from the copy that the first workspace was given when the campaign last ended. Null if it is gone. */
async function recover({ state }: LaneLedger, workspace: Workspace, home: Workspace): Promise<string | null> {
  const { head, lane } = state;
  const { git } = workspace;
  const unfinished = laneRef(state, 'unfinished');
  if (!(await home.git.has(head.commit))) return null;
  await bring(workspace, home, head.commit, laneRef(state, 'tip'));
  if (lane.tree !== head.tree && (await home.git.has(unfinished)))
    await workspace.fetch(home.path, unfinished, unfinished);
  const needed = [lane.tree, ...(lane.open?.type === 'commit_intended' ? [lane.open.commit] : [])];
  return (await Promise.all(needed.map((it) => git.has(it)))).every(Boolean) ? lane.tree : null;
}
