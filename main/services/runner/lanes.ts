import { join } from 'node:path';
import type { FurtherLane, LaneSource, LaneTools } from '#main/engine/director/open-lane.ts';
import { openWorkspace, type WorkspaceRequest } from '#main/runtime/workspace/open.ts';
import { claim, holdsFilesOf } from '#main/runtime/workspace/pool.ts';
import type { SandboxedWorkspace } from '#main/runtime/workspace/sandboxed-workspace.ts';
import { fetchRefs } from '#main/system/git/refs.ts';
import { transcriptOfLane } from '#main/system/store/campaign-files.ts';
import { belayHome } from '#main/system/store/home.ts';
import type { Ledger } from '#main/system/store/ledger.ts';
import { Transcript } from '#main/system/store/transcript.ts';
import { filesAreWork, type Lane } from '#shared/ledger/lane.ts';
import { takeTicket } from './queue.ts';

interface Options {
  ledger: Ledger;
  /** As for the first lane's workspace. */
  request: WorkspaceRequest;
  /** `[night] parallel`, as it is now. */
  slots: () => number;
  /** Tries whatever walls `openWorkspace` has not. */
  checkWalls: (workspace: SandboxedWorkspace) => Promise<void>;
  equip: (workspace: SandboxedWorkspace, transcript: Transcript) => LaneTools;
  /** Called the first time that a lane has to wait for a slot. */
  onCrowded: () => void;
}

/** The workspaces, sandboxes and places in the queue of a campaign's lanes after the first. */
export class FurtherLanes implements LaneSource, AsyncDisposable {
  readonly #options: Options;
  readonly #workspaces: SandboxedWorkspace[] = [];
  readonly #transcripts: Transcript[] = [];
  #crowded = false;

  constructor(options: Options) {
    this.#options = options;
  }

  async open(lane: Lane): Promise<FurtherLane> {
    const { ledger, request, checkWalls, equip } = this.#options;
    const { id, repo, base_commit } = ledger.state.start;
    const workspace = await openWorkspace({
      ...request,
      own: lane.workspace ? { id, tree: lane.workspace, isInGate: !filesAreWork(lane) } : undefined,
    });
    this.#workspaces.push(workspace);
    await checkWalls(workspace);
    const { folders } = workspace;
    await fetchRefs(folders.gitDir, repo, [`+${base_commit}:refs/belay/base`]);
    const transcript = new Transcript(transcriptOfLane(ledger.files, lane.id));
    this.#transcripts.push(transcript);
    return {
      ...equip(workspace, transcript),
      intact: folders.tree === lane.workspace && holdsFilesOf(folders, id),
      claim: () => claim(folders, id),
    };
  }

  /** A lane queues behind every campaign that is working or waiting, and leaves the queue at once if it would have to wait. */
  async takeSlot(): Promise<Disposable | null> {
    const { slots, onCrowded } = this.#options;
    const ticket = await takeTicket(join(belayHome(), 'queue'));
    if (ticket.ahead() < slots()) return ticket;
    ticket[Symbol.dispose]();
    if (!this.#crowded) onCrowded();
    this.#crowded = true;
    return null;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const transcript of this.#transcripts) transcript[Symbol.dispose]();
    await Promise.all(this.#workspaces.map((workspace) => workspace[Symbol.asyncDispose]()));
  }
}
