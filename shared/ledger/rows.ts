import { z } from 'zod';
import { panelFields } from '../advice.ts';
import { agentRows, agentSchema } from '../agents/rows.ts';
import { researchFacts, researchRows } from '../autoresearch/rows.ts';
import { errorCodes } from '../errors.ts';
import { forgeRows } from '../forge/rows.ts';
import { failcountSchema } from '../policy/failcount.ts';
import { doubtSchema, type Doubt } from '../proof/doubts.ts';
import { mutationSchema, treeComparisonSchema } from '../proof/evidence.ts';
import { keptArtifactsSchema } from '../schemas/artifact.ts';
import { packSchema } from '../schemas/pack.ts';
import { receiptSchema, testSummarySchema } from '../schemas/receipt.ts';
import { commandsSchema, settingsSchema } from '../schemas/settings.ts';
import { slurmNewsSchema } from '../schemas/slurm.ts';
import { taskRows } from '../tasks/rows.ts';

export const ledgerVersion = 1;

export const modeSchema = z.enum(['autodev', 'autoresearch']);

const signalSchema = z.enum([
  'red_phase',
  'green_phase',
  'no_progress',
  'blocked',
  'no_change',
  'budget',
  'agent_error',
  'environment',
  'integration',
]);
export type Signal = z.infer<typeof signalSchema>;

const spendSchema = z.object({ usd: z.number().nullable(), tokens: z.number().nullable() });
export type Spend = z.infer<typeof spendSchema>;

/** What a runner brings with it, read afresh at every start and resume. */
const runSetupSchema = z.object({
  workspace: z.string(),
  tree: z.string(),
  agent: agentSchema,
  settings: settingsSchema,
});
export type RunSetup = z.infer<typeof runSetupSchema>;

const turnPlace = { step: z.string(), task: z.string(), attempt: z.number() };

const directorRows = {
  started: runSetupSchema.extend({
    id: z.string(),
    mode: modeSchema,
    name: z.string(),
    repo: z.string(),
    branch: z.string(),
    base: z.string(),
    base_commit: z.string(),
    pack: packSchema,
  }),
  resumed: runSetupSchema,
  queued: z.object({ ahead: z.number(), slots: z.number() }),
  hint: z.object({ text: z.string() }),
  /** What `resumed` is to the first lane. `lost` says that the lane's work went with a workspace that was deleted. */
  lane_opened: z.object({ workspace: z.string(), tree: z.string(), lost: z.boolean().optional() }),
  /** `agent` is there when it is an entry of `escalate`. */
  turn_started: z.object({ ...turnPlace, agent: agentSchema.optional() }),
  turn_ended: z.object({
    ...turnPlace,
    outcome: z.enum(['done', 'stalled', 'cancelled', 'error']),
    /** The agent's last message. */
    text: z.string(),
    error: z.string().nullable(),
    tree: z.string(),
    changed: z.array(z.string()),
    /** Paths that were left out of the snapshot because they are repositories of their own. */
    nested: z.array(z.string()),
    /** What else was kept out of the tree, in words for the agent. */
    withheld: z.string().optional(),
    /** The tool calls that worked, and the time outside any call, where the agent reports them all. */
    tools_used: z.number().optional(),
    model_ms: z.number().optional(),
    worked_ms: z.number(),
    spend: spendSchema,
  }),
  /** No agent could take a turn that the campaign can do without. With `signal`, it is the turn's task that cannot. */
  turn_skipped: z.object({ ...turnPlace, reason: z.string(), signal: signalSchema.optional() }),
  gate_started: z.object({ gate: z.string(), subject: z.string(), output: z.string() }),
  /** One of a gate's commands, written before it starts. */
  job_started: z.object({ id: z.string(), subject: z.string(), tree: z.string(), command: z.string().optional() }),
  /** How that command fares on a cluster. */
  slurm_job: slurmNewsSchema.extend({ subject: z.string() }),
  receipt: receiptSchema.extend({
    reason: z.string(),
    /** The log's file name, and its last lines. */
    output: z.string().nullable(),
    tail: z.string(),
    duration_ms: z.number(),
    tests: testSummarySchema.nullable(),
    artifacts: keptArtifactsSchema.optional(),
    facts: z
      .object({
        commands: commandsSchema,
        /** The work tree holds more than tests. */
        implemented: z.boolean(),
        /** Failing tests that the baseline does not excuse: a count, and a sample of names. */
        failures: z.number(),
        names: z.array(z.string()),
        yardstick: z.array(z.string()),
        /** `quick_test` gave the verdict, or it failed where `test` passed. */
        quick: z.enum(['decided', 'overruled']),
        /** The baseline failed because no command runs the project's tests. */
        no_test_command: z.boolean(),
        /** How long the test command took. */
        tests_ms: z.number(),
        trees: treeComparisonSchema,
        mutation: mutationSchema,
        /** About the branch as a whole, or about an experiment. */
        doubts: z.array(doubtSchema),
        ...researchFacts,
      })
      .partial(),
  }),
  commit_intended: z.object({ commit: z.string(), parent: z.string(), tree: z.string() }),
  committed: z.object({
    commit: z.string(),
    tree: z.string(),
    subject: z.string(),
    doubts: z.array(doubtSchema).optional(),
  }),
  parked: z.object({ ref: z.string().nullable(), commit: z.string().optional(), tree: z.string() }),
  /** The lane's work has been put on the commit `onto`. `tree` has markers in the files that `conflicts` lists. */
  rebased: z.object({
    onto: z.string(),
    tree: z.string(),
    conflicts: z.array(z.string()),
    /** The work and the commits that it was put on change the same file. */
    overlaps: z.boolean(),
  }),
  host_blocked: z.object({ host: z.string() }),
  paused: z.object({ reason: z.string(), until: z.string() }),
  waiting: z.object({ gate: z.string(), question: z.string() }),
  refused: z.object({ code: z.enum(errorCodes), message: z.string(), ...panelFields }),
  ended: z.object({
    status: z.enum(['ready', 'gave_up', 'stopped']),
    signal: signalSchema.nullable(),
    reason: z.string(),
    ...panelFields,
    report: z.string().nullable(),
    /** The parked task that it gave up on. The row's `lane` is the one that it ended in. */
    task: z.string().optional(),
    /** The work tree was left holding the work in progress, so whatever differs from that later is a person's edit. */
    settled: z.boolean(),
  }),
};

const branchCommitSchema = z.object({
  commit: z.string(),
  tree: z.string(),
  subject: z.string(),
  /** The newest commit of the base that it holds. The campaign's own work is whatever differs from that. */
  base: z.string(),
  /** The commit that a person amended or rebased into this one. */
  replaces: z.string().optional(),
});
export type BranchCommit = z.infer<typeof branchCommitSchema> & { byHand?: boolean; doubts?: Doubt[] };

const reviewRows = {
  /** A person has changed the branch: it now holds its first `kept` commits, and then `commits`. */
  branch_changed: z.object({
    kept: z.number(),
    commits: z.array(branchCommitSchema),
    /** Where the branch stood in the workspace. */
    workspace_tip: z.string(),
  }),
  /** The repository's folder has moved, and these paths with it. */
  moved: z.object({ repo: z.string(), workspaces: z.array(z.string()), report: z.string().nullable() }),
  merge_intended: z.object({
    commit: z.string(),
    base_commit: z.string(),
    tip: z.string(),
    method: z.enum(['no-ff', 'squash']),
    through: z.string().nullable(),
    override: z.string().nullable(),
    /** Only where that is not the campaign's base. */
    into: z.string().optional(),
  }),
  merged: z.object({ commit: z.string() }),
  merge_abandoned: z.object({ reason: z.string() }),
  discarded: z.object({ ref: z.string().nullable() }),
};

export const rowBodies = { ...directorRows, ...agentRows, ...taskRows, ...researchRows, ...reviewRows, ...forgeRows };

export const envelopeSchema = z.object({
  v: z.number(),
  seq: z.number(),
  at: z.string(),
  type: z.string(),
  /** Absent on the first lane's rows. */
  lane: z.number().int().nonnegative().optional(),
  /** The failcount after this row, on the rows that change it. */
  failcount: failcountSchema.optional(),
});

type Bodies = typeof rowBodies;
type Envelope = z.infer<typeof envelopeSchema>;
export type RowType = keyof Bodies;

/** A row before the ledger has numbered it. */
export type Entry<T extends RowType = RowType> = {
  [K in T]: { type: K } & z.infer<Bodies[K]> & Pick<Envelope, 'lane' | 'failcount'>;
}[T];
export type Row<T extends RowType = RowType> = Entry<T> & Pick<Envelope, 'v' | 'seq' | 'at'>;
