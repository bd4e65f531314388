import { z } from 'zod';
import { issueLinkSchema } from '../forge/rows.ts';
import { evidenceSchema } from '../proof/evidence.ts';
import { opinionSchema } from '../proof/opinion.ts';
import { taskSchema, trackSchema } from '../schemas/track.ts';

const proofSchema = z.enum(['proven', 'checked', 'claimed', 'blocked', 'manual']);
export type Proof = z.infer<typeof proofSchema>;

const why = z.string().trim().min(1);

export const replySchema = z
  .strictObject({
    through: z.union([why, z.number()]).transform(String),
    no_red: why,
    changed_tests: why,
    no_change: why,
    blocked: why,
  })
  .partial();
export type Reply = z.infer<typeof replySchema>;

const stuckSchema = z.object({ signal: z.enum(['red_phase', 'green_phase', 'no_progress']), reason: z.string() });
export type Stuck = z.infer<typeof stuckSchema>;

/** Where the work on one task, or one slice of tasks, stands. */
const cursorSchema = z.object({
  slice: z.array(z.string()),
  task: z.string(),
  step: z.enum(['red', 'green', 'strengthen', 'review']),
  /** Turns that `task` has had in its red or green step. */
  turns: z.number(),
  next: z.enum(['turn', 'gate', 'commit', 'park', 'rebase']),
  /** The tree as last judged: a turn that leaves it so did nothing, and a commit takes exactly this. */
  tree: z.string(),
  /** The tree and per-test results at the end of the red step. */
  red: z.object({ tree: z.string(), results: z.string().nullable() }).nullable(),
  declared: replySchema,
  /** What the last failure was, for the next prompt. */
  feedback: z.object({ reason: z.string(), output: z.string() }).nullable(),
  proof: proofSchema.nullable(),
  /** The tree that has passed the task's gates. While the work is still that, every further turn is optional. */
  passed: z.string().optional(),
  /** What the agent has been sent back for. Each of these is asked once, and costs no failcount. */
  asked: z.array(z.enum(['behaviour', 'mutants', 'opinion'])).optional(),
  /** The next failure costs nothing: the agent had no chance to avoid it, or was only improving work that had passed. */
  free: z.boolean().optional(),
  /** The last turn went back unjudged, for something that may not be committed. Mending that need not change the tree. */
  unjudged: z.boolean().optional(),
  /** The second opinion, and the tree that it is of. */
  reviewed: z.object({ tree: z.string(), opinion: opinionSchema.nullable() }).optional(),
  /** It has passed, and has the branch to itself until it is committed or goes back to the agent. */
  joining: z.boolean().optional(),
  /** It was put on the tip untouched: the receipt of the mutants that still hold for it, if any do. */
  mutantsFrom: z.number().optional(),
  /** The entry of `escalate` that has it, from 1, and how the try before that ended. */
  escalation: stuckSchema.extend({ entry: z.number() }).optional(),
  /** It is stuck short of any threshold: its agent went round in a circle, or is an entry of `escalate` that cannot run. */
  halted: stuckSchema.optional(),
  /** Why it is being parked, if not for a question. */
  leaving: z.union([stuckSchema, z.literal('alone')]).optional(),
  /** These become the fields of the same names in `tasks_finished`. */
  idle: z.array(z.string()).optional(),
  closing: z.record(z.string(), z.string()).optional(),
  warnings: z.array(z.string()).optional(),
  /** The commit message that the agent wrote. */
  message: z.string().optional(),
});
export type Cursor = z.infer<typeof cursorSchema>;

export const taskRows = {
  goal_set: z.object({ goal: z.string(), issue: issueLinkSchema.optional() }),
  track_set: z.object({ track: trackSchema }),
  tasks_added: z.object({
    origin: z.enum(['repair', 'review', 'conflict']),
    tasks: z.array(taskSchema),
    /** The keys of the pull request's comments and checks that they were made from. */
    feedback: z.array(z.string()).optional(),
    /** A merge of the base that the task is to finish. `draft` is a commit of `tree`, conflict markers and all. */
    incoming: z
      .object({ commit: z.string(), draft: z.string(), tree: z.string(), conflicts: z.array(z.string()) })
      .optional(),
  }),
  /** Tasks that rested on the agent's word alone get another go. */
  tasks_reopened: z.object({ tasks: z.array(z.string()) }),
  /** What the agent says the open tasks need. Null when no usable answer was to be had. */
  ordered: z.object({ needs: z.record(z.string(), z.array(z.string())).nullable(), reason: z.string() }),
  /** The task's work has been parked, and the next entry of `escalate` begins it afresh. */
  escalated: z.object({ agent: z.string(), reason: z.string(), cursor: cursorSchema }),
  /** The lane has parked its task. One that is not `stuck` is taken up again when it can have all lanes to itself. */
  task_parked: z.object({ task: z.string(), stuck: stuckSchema.nullable() }),
  replied: z.object({ task: z.string(), step: z.string(), reply: replySchema }),
  stepped: z.object({ cursor: cursorSchema }),
  step_failed: z.object({
    task: z.string(),
    step: z.string(),
    reason: z.string(),
    output: z.string(),
    failing: z.number().nullable(),
    after_gate: z.boolean(),
    counted: z.boolean(),
    cursor: cursorSchema.nullable(),
  }),
  tasks_finished: z.object({
    tasks: z.array(z.string()),
    proof: proofSchema,
    commit: z.string().nullable(),
    /** The agent's reason or question. */
    note: z.string().nullable(),
    /** The agent's closing words, by task. */
    closing: z.record(z.string(), z.string()).optional(),
    /** The tasks of a slice whose turns changed nothing. They are `claimed`. */
    idle: z.array(z.string()).optional(),
    /** Absent where no command judged the task, and where release 0.1.0's rule gave the proof. */
    evidence: evidenceSchema.optional(),
    /** What the agent warned of. */
    warnings: z.array(z.string()).optional(),
  }),
};
