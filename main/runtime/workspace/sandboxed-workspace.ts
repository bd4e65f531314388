import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { requireRoom } from '#main/system/files/disk-space.ts';
import { makePrivateFolder, namesIn } from '#main/system/files/folders.ts';
import { git } from '#main/system/git/git.ts';
import { fetchRefs, setRef, treeOf } from '#main/system/git/refs.ts';
import type { Base } from '#main/system/git/repository.ts';
import type { Registries } from '#main/system/sandbox/registries.ts';
import type { Sandbox } from '#main/system/sandbox/sandbox.ts';
import type { Toolchain } from '#main/system/sandbox/toolchain.ts';
import { grantedSecrets } from '#main/system/secrets/granted.ts';
import { allSpellings, type Secret } from '#main/system/secrets/redact.ts';
import { loadSettings } from '#main/system/settings/load.ts';
import type { CampaignFiles } from '#main/system/store/campaign-files.ts';
import type { Grants, Services, Settings } from '#shared/schemas/settings.ts';
import { rehearseWalls, requireWalls, type Walls } from './canary.ts';
import { Checkpoint, type GitPaths } from './checkpoint.ts';
import { copyGrantedFiles } from './copies.ts';
import { keepLargeFiles, shareLargeFiles, type GitFeatures } from './external-files.ts';
import { workspaceAt } from './layout.ts';
import { agentPolicy, type AgentNeeds, type PolicyInputs } from './policies.ts';
import type { HeldWorkspace } from './pool.ts';
import { UserRules } from './user-rules.ts';
import { WorkTree } from './work-tree.ts';
import { workspaceGit, type WorkspaceGit } from './workspace-git.ts';
import type { Workspace } from './workspace.ts';

/** A leased workspace with an open sandbox. `openWorkspace` is the only way to get one. */
export class SandboxedWorkspace implements Workspace, PolicyInputs, AsyncDisposable {
  readonly folders: HeldWorkspace;
  readonly sandbox: Sandbox;
  readonly toolchain: Toolchain;
  readonly registries: Registries;
  readonly gitFeatures: GitFeatures;
  /** Where in the tree the project lies. Empty for its top. */
  readonly folder: string;
  readonly services: Services | undefined;
  readonly workTree: WorkTree;
  readonly git: WorkspaceGit;
  readonly rules: UserRules;
  secrets: Secret[] = [];
  /** One list for the workspace's life, which grows if the user changes a granted file. */
  readonly spellings: string[] = [];
  readonly memoryBytes: number;
  grants: Grants;
  /** What the canary last found. */
  walls: Partial<Walls> = {};
  takeBack: Workspace['takeBack'];
  readonly #checkpoint: Checkpoint;
  #discarding = false;
  /** How things stood when writes were last discarded. While that holds, there is nothing new to save. */
  #restored: { generation: number; paths: GitPaths } | null = null;

  constructor(
    sandbox: Sandbox,
    folders: HeldWorkspace,
    inputs: Omit<PolicyInputs, 'folders' | 'workTree'>,
    { folder = '', services }: Settings,
  ) {
    this.folder = folder;
    this.services = services;
    this.folders = folders;
    this.sandbox = sandbox;
    this.toolchain = inputs.toolchain;
    this.registries = inputs.registries;
    this.gitFeatures = inputs.gitFeatures;
    this.grants = inputs.grants;
    this.memoryBytes = inputs.memoryBytes;
    this.workTree = new WorkTree(sandbox, folders, inputs.gitFeatures);
    this.git = workspaceGit(folders, folder);
    this.rules = new UserRules(folders);
    this.#checkpoint = new Checkpoint(folders);
  }

  get path(): string {
    return this.folders.tree;
  }

  get briefFolder(): string {
    return this.folders.brief;
  }

  get confinement(): Workspace['confinement'] {
    return { helper: this.sandbox.helper, walls: this.walls };
  }

  /** Puts a new branch, or a detached HEAD, at the base's commit, and returns that commit's tree. */
  async startFrom(base: Base, branch: string | null): Promise<string> {
    const { gitDir, repo } = this.folders;
    await fetchRefs(gitDir, repo, [`+${base.commit}:refs/belay/base`]);
    const [tree] = await Promise.all([
      treeOf(gitDir, base.commit),
      branch && setRef(gitDir, `refs/heads/${branch}`, base.commit),
    ]);
    this.workTree.resetExcludes();
    await this.workTree.scrub(tree, { ignored: false });
    this.workTree.attach(branch ? { branch } : { commit: base.commit });
    await this.copyGrantedFiles();
    return tree;
  }

  writeBrief(documents: Record<string, string>): void {
    const { brief } = this.folders;
    for (const name of namesIn(brief)) rmSync(join(brief, name));
    for (const [name, text] of Object.entries(documents)) writeFileSync(join(brief, name), text);
  }

  clearScratch(): void {
    this.#restored = null;
    rmSync(this.folders.scratch, { recursive: true, force: true });
    makePrivateFolder(this.folders.scratch);
  }

  async discardWrites<T>(work: () => Promise<T>): Promise<T> {
    if (this.#discarding) throw new Error('Calls of discardWrites cannot be nested.');
    const paths = await this.#gitPaths();
    if (this.#checkpoint.isOpen) await this.#checkpoint.restore(paths);
    if (isDeepStrictEqual(this.#restored, { generation: this.workTree.generation, paths })) this.#checkpoint.reopen();
    else await this.#checkpoint.save(paths);
    this.#restored = null;
    this.#discarding = true;
    try {
      return await work();
    } finally {
      this.#discarding = false;
      await this.#checkpoint.restore(paths);
      this.#restored = { generation: this.workTree.generation, paths };
    }
  }

  /** Finishes a `discardWrites` whose runner was killed. */
  async discardLeftWrites(): Promise<void> {
    if (!this.#checkpoint.isOpen) return;
    // A person may have added files since. Staging spares them for the resume, which saves them and then clears them away.
    await this.workTree.snapshot().catch(() => {});
    await this.#checkpoint.restore(await this.#gitPaths());
    this.workTree.markDirty();
  }

  copyGrantedFiles(): Promise<void> {
    this.#learnSecrets();
    return copyGrantedFiles(this.workTree, this.grants);
  }

  refreshHosts(): boolean {
    try {
      const { hosts } = loadSettings(this.folders.repo, this.folder).grants;
      const changed = hosts.join() !== this.grants.hosts.join();
      this.grants = { ...this.grants, hosts };
      return changed;
    } catch {
      // A settings file that is being edited must not end the night.
      return false;
    }
  }

  requireRoom(): void {
    requireRoom(this.folders.tree);
  }

  async requireWalls(needs: AgentNeeds): Promise<void> {
    const walls = await rehearseWalls(this.sandbox, agentPolicy(this, needs), this.folders);
    requireWalls(walls);
    this.walls = walls;
  }

  async fetch(path: string, revision: string, ref: string): Promise<void> {
    const source = workspaceAt(this.folders.repo, path);
    // The large files go first, so that a commit that is here is always whole.
    await shareLargeFiles(source, this.folders, revision);
    await fetchRefs(this.folders.gitDir, source.gitDir, [`+${revision}:${ref}`]);
  }

  excludeAs(path: string, { only }: { only: boolean }): void {
    if (only) this.workTree.resetExcludes();
    this.workTree.excludeAs(workspaceAt(this.folders.repo, path));
  }

  async backUp(files: CampaignFiles, patterns: string[], base: string): Promise<void> {
    const { gitDir } = this.folders;
    const { text } = await git(gitDir, ['for-each-ref', '--format=%(refname)', ...patterns]);
    if (!text) return;
    const revisions = [...text.split('\n'), `^${base}`];
    await keepLargeFiles(this.folders, files, revisions);
    await git(gitDir, ['bundle', 'create', '--progress', files.bundle, '--stdin'], {
      input: `${revisions.join('\n')}\n`,
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.workTree[Symbol.asyncDispose]();
    this.folders[Symbol.dispose]();
    await this.sandbox[Symbol.asyncDispose]();
  }

  #learnSecrets(): void {
    const known = new Set(this.secrets.map(({ value }) => value.toString('hex')));
    const found = grantedSecrets(this.folders.repo, this.grants);
    this.secrets = [...this.secrets, ...found.filter(({ value }) => !known.has(value.toString('hex')))];
    this.spellings.length = 0;
    for (const spelling of allSpellings(this.secrets)) this.spellings.push(spelling);
  }

  async #gitPaths(): Promise<GitPaths> {
    return { tracked: await this.workTree.trackedPaths(), submodules: this.workTree.submodules };
  }
}
