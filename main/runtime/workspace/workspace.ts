import type { Secret } from '#main/system/secrets/redact.ts';
import type { CampaignFiles } from '#main/system/store/campaign-files.ts';
import type { Receipt } from '#shared/schemas/receipt.ts';
import type { AgentNeeds } from './policies.ts';
import type { UserRules } from './user-rules.ts';
import type { WorkTree } from './work-tree.ts';
import type { WorkspaceGit } from './workspace-git.ts';

/** All that the engine and the gates can do with a workspace. `SandboxedWorkspace` is the real one. */
export interface Workspace {
  /** The work tree's folder. */
  path: string;
  /** The files that the agent and the commands work on. */
  workTree: Pick<
    WorkTree,
    | 'checkout'
    | 'checkoutEdited'
    | 'checkoutWith'
    | 'scrub'
    | 'snapshot'
    | 'recheck'
    | 'markDirty'
    | 'nestedRepositories'
    | 'oversized'
    | 'excludeUntracked'
    | 'attach'
  >;
  git: WorkspaceGit;
  /** What the user's own git would ignore or encrypt. */
  rules: Pick<UserRules, 'refusals' | 'exposures' | 'mayCommit'>;
  /** Those among the user's grants, and all the ways to write them. */
  secrets: readonly Secret[];
  spellings: readonly string[];
  /** Where the agent finds the documents of its brief. */
  briefFolder: string;
  /** What the canary found as the workspace was opened, for receipts. */
  confinement: NonNullable<Receipt['sandbox']>;
  /**
   * Set while a killed runner's Slurm job may be at work in the files, which must then be left alone. Call it once that
   * has ended.
   */
  takeBack?: () => Promise<void>;
  writeBrief(documents: Record<string, string>): void;
  clearScratch(): void;
  /**
   * Runs `work`, then undoes what was written meanwhile in the commands' home, scratch and store, and in the work tree's
   * untracked and ignored files. Tracked files stay as `work` left them. Run setup and check the tree out beforehand.
   */
  discardWrites<T>(work: () => Promise<T>): Promise<T>;
  copyGrantedFiles(): Promise<void>;
  /** Takes in the hosts that the user has allowed or withdrawn since it was last asked. True if there are any. */
  refreshHosts(): boolean;
  /** Throws if its disk is full. */
  requireRoom(): void;
  /** Runs the canary in the sandbox of an agent with these needs, and throws if a wall is down. */
  requireWalls(needs: AgentNeeds): Promise<void>;
  /** Copies a commit, or what a ref names, from the workspace at `path`, and keeps it under `ref`. */
  fetch(path: string, revision: string, ref: string): Promise<void>;
  /** Leaves out of snapshots whatever the workspace at `path` does. With `only`, it forgets its own. */
  excludeAs(path: string, options: { only: boolean }): void;
  /** Copies the refs that match `patterns` into the campaign's folder, as far back as the commit `base`. */
  backUp(files: CampaignFiles, patterns: string[], base: string): Promise<void>;
}
