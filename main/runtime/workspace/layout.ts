import { basename, dirname, join } from 'node:path';
import { namesIn } from '#main/system/files/folders.ts';

/** The folders of one sibling clone. Only `tree` and the homes and scratches are ever writable by a project's code. */
export interface WorkspaceFolders {
  repo: string;
  tree: string;
  gitDir: string;
  /** The bytes of the files that Git LFS keeps. */
  lfs: string;
  /** Belay's own index of the work tree, which makes snapshots fast. */
  index: string;
  /** Links to tools whose folders stay hidden. */
  bin: string;
  /** The spec and the plan, for the agent to read. */
  brief: string;
  home: string;
  scratch: string;
  agentHome: string;
  agentScratch: string;
  /** pnpm's store, which refuses to work when two homes disagree about its place. */
  store: string;
  /** Copies of what setup left, from which a command's writes are undone. No sandbox can see it. */
  checkpoint: string;
  /** Where the runner and its Slurm jobs leave word for each other. No sandbox can see it. */
  jobs: string;
  lease: string;
  /** Holds the id of the campaign that last used the workspace. */
  claim: string;
  /** There from a move of the workspace until what setup left, with the old path in it, has been removed. */
  moved: string;
  /** Written last, so a clone that was cut short is never used. */
  ready: string;
}

export function workspacesFolder(repo: string): string {
  return `${repo}.belay`;
}

export function workspaceAt(repo: string, tree: string): WorkspaceFolders {
  const own = (name: string): string => join(dirname(tree), `.${basename(tree)}`, name);
  return {
    repo,
    tree,
    gitDir: own('git'),
    lfs: join(own('git'), 'lfs'),
    index: own('index'),
    bin: own('bin'),
    brief: own('brief'),
    home: own('home'),
    scratch: own('tmp'),
    agentHome: own('agent-home'),
    agentScratch: own('agent-tmp'),
    store: own('store'),
    checkpoint: own('checkpoint'),
    jobs: own('jobs'),
    lease: own('lease'),
    claim: own('claim'),
    moved: own('moved'),
    ready: own('ready'),
  };
}

/** Every folder but the git directory. Each can be made afresh. */
export function workingFolders(workspace: WorkspaceFolders): string[] {
  const { checkpoint, tree, index, bin, brief, home, scratch, agentHome, agentScratch, store } = workspace;
  return [checkpoint, tree, index, bin, brief, home, scratch, agentHome, agentScratch, store];
}

export function numberedWorkspace(repo: string, number: number): WorkspaceFolders {
  return workspaceAt(repo, join(workspacesFolder(repo), `w${number}`));
}

/** Every workspace that has been made, in order. Some may have been cleaned up since. */
export function knownWorkspaces(repo: string): WorkspaceFolders[] {
  return namesIn(workspacesFolder(repo))
    .flatMap((name) => /^\.w([1-9]\d*)$/.exec(name)?.[1] ?? [])
    .map(Number)
    .toSorted((a, b) => a - b)
    .map((number) => numberedWorkspace(repo, number));
}

/** Stands for the workspace of a campaign that has not had one yet. Nothing is ever there. */
export function noWorkspace(repo: string): string {
  return join(workspacesFolder(repo), 'none');
}
