import type { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import type { Check, Verdict } from '#main/runtime/gates/verdict.ts';
import type { CampaignFiles } from '#main/system/store/campaign-files.ts';
import type { RunRequest } from '#shared/api/run-request.ts';
import type { Problem } from '#shared/errors.ts';
import type { Entry, Signal } from '#shared/ledger/rows.ts';
import type { CampaignState, LaneState } from '#shared/ledger/state.ts';
import type { Findings } from '#shared/schemas/knowledge.ts';
import type { Ending, Progress } from '../reports/progress.ts';

export interface TurnAction {
  kind: 'turn';
  step: string;
  task: string;
  attempt: number;
  /** Turns with the same key share a conversation. */
  conversation: string;
  /** Templates in `packs/prompts`. The brief is sent only at the start of a conversation. */
  brief: string;
  instruction: string;
  view: Record<string, unknown>;
  /** Files to put in the workspace's read-only brief folder, by name. */
  documents: Record<string, string>;
  /** Paths whose edits by the agent are dropped. */
  protect: string[] | 'everything';
  /** The campaign can do without it: when no agent can take it, its result is a `turn_skipped` row, and no ending. */
  optional?: boolean;
  /** It goes to the user's `reviewer`, if they have named one. */
  forReviewer?: boolean;
  /** It goes to this entry of `escalate`, from 1. If that agent cannot take it, its result is a `turn_skipped` row. */
  escalation?: number;
  /** The change between two trees, which the director adds to the view as `diff`, and to the documents whole. */
  diff?: { from: string; to: string };
}

export interface CommitAction {
  kind: 'commit';
  tree: string;
  /** Files that the director adds to the tree. */
  files: Record<string, string>;
  message: string;
}

export type Action =
  | TurnAction
  | CommitAction
  | { kind: 'gate'; gate: string; subject: string }
  /** Saves the work in progress under a ref, and goes back to the last commit. */
  | { kind: 'park' }
  /** Puts the work in progress on the branch's tip, along with that of the commit `parked`. */
  | { kind: 'rebase'; parked?: string }
  /** There is nothing for this lane to do until another has done something. */
  | { kind: 'wait' }
  | { kind: 'record'; entries: Entry[] }
  | { kind: 'refuse'; problem: Problem }
  | { kind: 'finish'; ending: Ending };

export interface Intake {
  name: string;
  entries: Entry[];
  /** Further rows, which hold the name that the campaign gets in the end. */
  entriesNamed?(name: string): Entry[];
  /** Set where other work can come to the same name, such as a goal with the same first words. */
  identity?: {
    /** The goal, or the plan's path. */
    key: string;
    /** Whether an earlier campaign is for this same work. */
    matches(earlier: CampaignState): boolean;
    /** Whether the project has something else of that name. */
    isTaken(name: string): boolean;
  };
}

export interface Mode {
  name: LaneState['start']['mode'];
  /** The role whose card the agent works under. */
  role: string;
  /** The next action of the lane that `state` is seen from. Pure: the same state always gives the same action. */
  next(state: LaneState): Action;
  /** Why the lane may not have another turn, if it may not. */
  stuck(state: LaneState): Ending | undefined;
  /** Its built-in checks, by the name of the gate that each decides. */
  checks: Record<string, Check>;
  /** Commands of its own that the campaign runs, so that the sandbox can be given their tools. */
  commands?(state: CampaignState): string[];
  /** Reads what the user handed over, and gives it a name and its opening rows. */
  intake(request: RunRequest): Promise<Intake>;
  /** Rows for what the user has changed in that since the campaign last ran. `edit` stands in for the draft's file. */
  refresh(state: CampaignState, files: CampaignFiles, edit?: string): Entry[];
  /** Judges a tree that a merge would produce. */
  judgeMerge(state: LaneState, runner: CommandRunner, tree: string): Promise<Verdict>;
  /** What a person is asked to read, and may edit, at a human gate. */
  draft(state: CampaignState): string | null;
  progress(state: LaneState): Progress;
  closingReport(state: LaneState): string;
  /** Files to put beside the ledger whenever the campaign ends, by name. */
  exports?(state: CampaignState): Record<string, string>;
  /** The cards and seeds that the ledger bears out. `state` already has the ending's status and signal. */
  findings(state: LaneState): Findings;
}

export const record = (...entries: Entry[]): Action => ({ kind: 'record', entries });

export const wait: Action = { kind: 'wait' };

export const giveUp = (signal: Signal, reason: string): Action => ({
  kind: 'finish',
  ending: { status: 'gave_up', signal, reason },
});
