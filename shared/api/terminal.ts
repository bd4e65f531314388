import { z } from 'zod';
import type { Problem } from '../errors.ts';
import { modeSchema } from '../ledger/rows.ts';
import type { Campaign } from '../ledger/summary.ts';
import type { Setting, SettingKey } from '../schemas/project-settings.ts';
import type { Commands } from '../schemas/settings.ts';
import type { TrackListing } from '../schemas/track.ts';
import type { FiledSeed } from './memory.ts';
import { byProject, byRepo, folderSchema, takes } from './method.ts';
import type { Demo } from './projects.ts';
import { proveRequestSchema, type ProvedChange } from './prove.ts';
import { runRequestSchema } from './run-request.ts';

export interface SetupResult {
  dry_run: boolean;
  repo: string;
  /** Where in the repository the project lies, unless that is its top. */
  folder?: string;
  base: string;
  workspace: string;
  /** False when the workspace was there already. */
  created: boolean;
  state: string;
  hooks: string[];
  shortcuts: string[];
  commands: Commands;
  sources: Record<SettingKey, Setting>;
  /** There are test files, and no command to run them. */
  lacks_test_command: boolean;
}

export interface PacksReport {
  criteria: Record<string, boolean>;
  problems: Record<string, string[]>;
}

export interface DeployedFile {
  path: string;
  action: 'create' | 'update' | 'remove' | 'keep' | 'none';
  /** How the folder had come to differ from the packs, if it had. */
  drift: 'edited' | 'foreign' | 'deleted' | 'outdated' | 'retired' | null;
}

export interface Deployment {
  folder: string;
  receipt: string;
  dry_run: boolean;
  files: DeployedFile[];
  drift: DeployedFile[];
}

export type BatchResult = Campaign | { name: string; error: Problem };

const byAgent = z.object({ agent: z.string() });
const dryRun = z.boolean().default(false);

/**
 * The calls that only the command line is served. They use its terminal, run in its process, or read and write any
 * path that they are given. A relative path starts from the folder in which the command was run.
 */
export const terminalMethods = {
  /** Runs a campaign in this process until it ends or Ctrl-C stops it. Sends `row` events, and warnings as `progress`. */
  run: takes(runRequestSchema).gives<Campaign>(),
  /** Leaves a campaign running in the background, once it is queued or past its baseline. Sends `progress` till then. */
  runDetached: takes(runRequestSchema).gives<Campaign>(),
  /** Sends `progress` under each track's name, and a `campaign` event for each one that gives up. */
  runBatch: takes(runRequestSchema.extend({ tracks: z.array(z.string()), detach: z.boolean().default(false) })).gives<
    BatchResult[]
  >(),
  /** Unlike the window's demo, it is not added to the recent projects. */
  createDemo: takes(z.object({ mode: modeSchema })).gives<Demo>(),
  setUp: takes(byProject.extend({ dryRun })).gives<SetupResult>(),
  /** Sends `progress` under the repository's path. */
  prove: takes(proveRequestSchema).gives<ProvedChange[]>(),
  /** Gives the command's exit code. */
  exec: takes(byProject.extend({ command: z.array(z.string()) })).gives<number>(),
  /** Gives the providers that are signed in afterwards. */
  signIn: takes(byAgent.extend({ args: z.array(z.string()) })).gives<string[]>(),
  signOut: takes(byAgent).gives<void>(),
  /** `plan` is a track's name or a path. It needs no repository. */
  readPlan: takes(
    z.object({ repo: z.string().optional(), folder: folderSchema, plan: z.string() }),
  ).gives<TrackListing>(),
  fileSeed: takes(byRepo.extend({ file: z.string() })).gives<FiledSeed>(),
  checkPacks: takes(z.object({ packs: z.string().optional(), deployed: z.string().optional() })).gives<PacksReport>(),
  deployPacks: takes(z.object({ folder: z.string(), dryRun })).gives<Deployment>(),
};
