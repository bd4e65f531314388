import { z } from 'zod';
import type { Advice } from '../advice.ts';
import { modeSchema } from '../ledger/rows.ts';
import { limits } from '../limits.ts';
import {
  settingChangesSchema,
  type Setting,
  type SettingChanges,
  type SettingKey,
} from '../schemas/project-settings.ts';
import { hostSchema, type Commands, type Settings } from '../schemas/settings.ts';
import type { TrackListing } from '../schemas/track.ts';
import { byProject, byRepo, takes } from './method.ts';

export interface RehearsalLine {
  name: string;
  title: string;
  /** A warning does not stop a campaign from starting. */
  state: 'running' | 'ok' | 'warning' | 'failed';
  /** What was found, or the remedy. */
  detail: string;
  button?: Advice['button'];
}

export interface LastRehearsal {
  running: boolean;
  at: string;
  /** The user's own settings, as they were tried. They need not have been saved. */
  tried: SettingChanges;
  /** Something else has changed since: a settings file, the agent or its key, the tracks or the last commit. */
  outdated: boolean;
  lines: RehearsalLine[];
}

export interface Project {
  repo: string;
  /** What `open` takes to open it again: the repository, or the project's folder in it. */
  path: string;
  name: string;
  demo: boolean;
  /** The user has been through its set-up screen. */
  confirmed: boolean;
  missing: boolean;
}

/** A fresh copy of a sample project, and the track or research to run in it. */
export interface Demo {
  repo: string;
  track: string;
  plan: string | null;
}

export interface ProjectSetup {
  base: string;
  settings: Settings;
  /** The settings' commands, with the detected ones filled in. */
  commands: Commands;
  /** There are test files, and no command to run them. */
  lacksTestCommand: boolean;
  hosts: string[];
  read: string[];
  sources: Record<SettingKey, Setting>;
}

/** Commands that an agent worked out, and that passed Belay's check. */
export interface CommandProposal {
  /** As `save` takes them. With no `checks`, the project's stay as they are. */
  commands: { setup: string; test: string; checks?: string[] };
  /** What Belay saw when it ran them. */
  evidence: string;
}

const text = z.string().max(limits.planBytes);

export const projectMethods = {
  recent: takes(z.object({})).gives<Project[]>(),
  open: takes(z.object({ path: z.string().min(1, 'expected a folder on this computer') })).gives<Project>(),
  /** The top folder of the repository around `path`. Unlike `open`, it remembers nothing. */
  locate: takes(z.object({ path: z.string() })).gives<string>(),
  /** As `locate`, with the folder of the project that `path` is in. */
  locateProject: takes(z.object({ path: z.string() })).gives<{ repo: string; folder: string }>(),
  /** As `locate`, but with no `path` it tries the current folder, which need not be in a repository. */
  locateIfAny: takes(z.object({ path: z.string().optional() })).gives<string | undefined>(),
  /** Takes over what Belay kept for the repository when it was at `from`. */
  relocate: takes(byRepo.extend({ from: z.string().min(1) })).gives<{ repo: string; from: string }>(),
  forget: takes(byRepo).gives<void>(),
  confirm: takes(byRepo).gives<Project>(),
  createDemo: takes(z.object({ mode: modeSchema.default('autodev') })).gives<Project & Demo>(),
  setup: takes(byProject).gives<ProjectSetup>(),
  /** Saved in the user's `config.toml`, so the repository is not modified. */
  save: takes(byProject.extend({ values: settingChangesSchema })).gives<void>(),
  /** Saves nothing. Sends `progress` under the id `commands <repo>`. */
  proposeCommands: takes(byProject).gives<CommandProposal>(),
  allowHost: takes(byRepo.extend({ host: hostSchema })).gives<void>(),
  /** Tries `changes` without saving them. */
  rehearse: takes(byProject.extend({ agent: z.string().optional(), changes: settingChangesSchema.optional() })).gives<
    RehearsalLine[]
  >(),
  lastRehearsal: takes(byProject).gives<LastRehearsal | null>(),
  tracks: takes(byProject).gives<TrackListing[]>(),
  saveTrack: takes(byProject.extend({ name: z.string().trim().min(1), plan: text })).gives<TrackListing>(),
};
