import { z } from 'zod';
import type { Campaign } from '../ledger/summary.ts';
import { limits } from '../limits.ts';
import type { Doubt } from '../proof/doubts.ts';
import type { Evidence } from '../proof/evidence.ts';
import type { Artifact } from '../schemas/artifact.ts';
import type { Receipt } from '../schemas/receipt.ts';
import type { Proof } from '../tasks/rows.ts';
import { takes } from './method.ts';

export type Risk =
  | 'yardstick'
  | 'secret'
  | 'tests'
  | 'ci'
  | 'hooks'
  | 'agent_settings'
  | 'dependencies'
  | 'executable'
  | 'symlink'
  | 'binary';

export interface FileSide {
  mode: string;
  hash: string;
  bytes: number;
}

export interface ChangedFile {
  path: string;
  oldPath: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  before: FileSide | null;
  after: FileSide | null;
  added: number;
  removed: number;
  binary: boolean;
  risks: Risk[];
  generated: boolean;
}

/** A file or one of its lines, as it is in a commit. */
export interface Place {
  commit: string | null;
  path: string;
  line?: number;
}

/** A doubt, or a task that no test backs. */
export interface Attention {
  /** A task's id, an experiment's number, or empty for the whole branch. */
  task: string;
  title: string;
  /** Null for an experiment and for the whole branch. */
  proof: Proof | null;
  /** The agent's reason or question. */
  note: string | null;
  kind: Doubt['kind'] | 'manual' | 'claimed' | 'blocked';
  text: string;
  /** The commit in which `path` and `line` hold. */
  commit: string | null;
  path?: string;
  line?: number;
}

export interface LikelySecrets {
  /** The files in which any of the commits adds one. */
  paths: string[];
  /** Those that no diff shows: a later commit took them out, or they are in a message. */
  inHistory: Attention[];
}

/** A proven or checked task has no evidence only if release 0.1.0's rule gave its proof. */
export type ReviewedTask = Campaign['tasks'][number] & { evidence: Evidence | null };

export interface MovedYardstick {
  task: string;
  /** The agent's word. */
  reason: string;
  /** What the gate saw. */
  moved: string[];
}

export interface CommitLine {
  commit: string;
  subject: string;
}

export interface MergePreview {
  /** The branch that it would merge into. */
  into: string;
  /** The commit that the campaign's changes are measured from. */
  since: string;
  /** Commits under the campaign's own that `into` lacks, as after a reset, an amend or a rebase. They do not land. */
  left_out: CommitLine[];
  clean: boolean;
  conflicts: string[];
  base_moved: boolean;
  /** The merged tree already has a passing receipt. */
  judged: boolean;
  /** The gates have run on the merged tree, and it did not pass. */
  failure: { tree: string; reason: string } | null;
  /** What stands in the way, in the user's checkout or among their branches. */
  obstacle: string | null;
}

export interface MergeTargets {
  branches: string[];
  /** The campaign's base, under the name that it has now. Null if it is gone. */
  base: string | null;
}

export interface Review extends Campaign {
  tasks: ReviewedTask[];
  commits: (CommitLine & { by_hand: boolean })[];
  gates: { gate: string; verdict: Receipt['verdict']; reason: string }[];
  /** The screenshots and traces of each gate's last run for each task. `path` is where one is kept. */
  artifacts: (Omit<Artifact, 'file'> & { subject: string; gate: string; path: string })[];
  needs_a_person: Attention[];
  yardsticks: MovedYardstick[];
  files: ChangedFile[];
  merge: MergePreview | null;
}

const hash = z.string().regex(/^[0-9a-f]{40,64}$/);
const into = z.string().optional();

const mergeRequestSchema = z.object({
  id: z.string(),
  into,
  /** The branch's tip as the person was shown it. The merge is refused if that has changed. */
  shown: hash.optional(),
  squash: z.boolean().optional(),
  through: z.string().optional(),
  override: z.string().trim().min(1, 'give the reason for merging work that is not green').optional(),
  message: z.string().trim().optional(),
});
export type MergeRequest = z.infer<typeof mergeRequestSchema>;

/** What a comment is about. */
const anchorSchema = z.object({
  /** The commit in which `path` and the lines hold. Release 0.1.0 did not record it. */
  commit: hash.optional(),
  /** Empty for the whole branch. */
  path: z.string(),
  side: z.enum(['additions', 'deletions']),
  /** Both 0 for the whole file. */
  start: z.number(),
  end: z.number(),
  /** How many removed lines were selected with these. If any, `code` is a diff. */
  removed: z.number().optional(),
  code: z.string().max(limits.hintChars),
});
export type Anchor = z.infer<typeof anchorSchema>;

const commentSchema = anchorSchema.extend({ id: z.string(), text: z.string().trim().min(1).max(limits.hintChars) });
export type Comment = z.infer<typeof commentSchema>;

/** The reviewer's own marks. They last, but they are no part of the ledger. */
export const reviewNotesSchema = z.object({
  /** Path to the content that was viewed, so that a later change clears the mark. */
  viewed: z.record(z.string(), z.string()).default({}),
  comments: z.array(commentSchema).default([]),
  checked: z.array(z.string()).default([]),
  /** The branch's tip at the latest look, and at the one before it had that tip. */
  seen: z.string().nullable().default(null),
  seenBefore: z.string().nullable().default(null),
});
export type ReviewNotes = z.infer<typeof reviewNotesSchema>;

const notesChangeSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('viewed'), path: z.string(), version: z.string() }),
  z.object({ kind: z.literal('checked'), key: z.string(), on: z.boolean() }),
  z.object({ kind: z.literal('comment'), comment: commentSchema }),
  z.object({ kind: z.literal('delete_comments'), ids: z.array(z.string()) }),
  z.object({ kind: z.literal('seen'), tip: hash }),
]);
export type NotesChange = z.infer<typeof notesChangeSchema>;

const blobPairSchema = z.object({ before: hash.nullable(), after: hash.nullable() });
export type BlobPair = z.infer<typeof blobPairSchema>;

export interface TextDiff {
  before: string;
  after: string;
  /** The hunks of a unified diff, with each line cut down to its mark. */
  hunks: string;
  /** What the lines do not show, such as a change of line endings. */
  remarks: string[];
}

const byId = z.object({ id: z.string() });
const range = byId.extend({ from: hash, to: hash });
const place = z.object({ commit: hash.nullable(), path: z.string(), line: z.number().optional() });
export const mostPlaces = 10_000;

export const reviewMethods = {
  open: takes(byId.extend({ into })).gives<Review>(),
  /** What to compare `to` with, to see only the branch's own work since `from`. */
  diffStart: takes(range).gives<string>(),
  /** The parts of `open`, for a window that shows each as it arrives. */
  firstFiles: takes(range).gives<ChangedFile[]>(),
  files: takes(range).gives<ChangedFile[]>(),
  secrets: takes(range).gives<LikelySecrets>(),
  preview: takes(byId.extend({ through: z.string().optional(), into })).gives<MergePreview | null>(),
  targets: takes(byId).gives<MergeTargets>(),
  /** The paths whose changed lines hold some text. */
  search: takes(range.extend({ text: z.string().min(1).max(200) })).gives<string[]>(),
  /** Where each place is in the commit `to`, or null if it has changed since. */
  follow: takes(byId.extend({ to: hash, places: z.array(place).max(mostPlaces) })).gives<(Place | null)[]>(),
  /** Where each comment lies in a diff, or null if its lines are not there. */
  followAnchors: takes(range.extend({ anchors: z.array(anchorSchema).max(mostPlaces) })).gives<(Anchor | null)[]>(),
  /** The place on the branch that `PATH:LINE` names. */
  anchorAt: takes(byId.extend({ at: z.string(), folder: z.string() })).gives<Anchor>(),
  diffs: takes(byId.extend({ pairs: z.array(blobPairSchema).max(20) })).gives<TextDiff[]>(),
  /** In base64. */
  blobs: takes(byId.extend({ hashes: z.array(hash).max(200) })).gives<string[]>(),
  notes: takes(byId).gives<ReviewNotes>(),
  changeNotes: takes(byId.extend({ change: notesChangeSchema })).gives<ReviewNotes>(),
  /** Each adds tasks to the campaign, and starts it again. */
  sendBack: takes(byId.extend({ comments: z.array(commentSchema).min(1).max(limits.comments) })).gives<void>(),
  sendBackHints: takes(byId).gives<void>(),
  resolve: takes(byId.extend({ into })).gives<void>(),
  repair: takes(byId.extend({ into })).gives<void>(),
  merge: takes(mergeRequestSchema).gives<Campaign>(),
  undo: takes(byId).gives<Campaign>(),
};
