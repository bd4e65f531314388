import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import type { CappedLog } from '#main/system/files/capped-log.ts';
import { requireRoom } from '#main/system/files/disk-space.ts';
import { makePrivateFolder } from '#main/system/files/folders.ts';
import { readJson } from '#main/system/files/json.ts';
import { readSandboxedFile } from '#main/system/files/sandboxed-file.ts';
import { git } from '#main/system/git/git.ts';
import { diffTrees, filesAt, readText, type Change } from '#main/system/git/objects.ts';
import { runInSandbox, type RunOptions, type RunResult } from '#main/system/sandbox/run.ts';
import type { ProjectFiles } from '#main/system/settings/detect.ts';
import { BelayError } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import { redact } from '../agents/recorder.ts';
import { copyGrantedFiles } from '../workspace/copies.ts';
import { commandPolicy, setupPolicy } from '../workspace/policies.ts';
import type { SandboxedWorkspace } from '../workspace/sandboxed-workspace.ts';
import { withThrowawayGit } from '../workspace/setup-git.ts';
import { quoteReportPath } from './bare-variables.ts';
import { isManifest } from './manifests.ts';
import { readTestReport, type TestResults } from './test-report.ts';

export interface CommandRun extends RunResult {
  command: string;
  results: TestResults | null;
}

export interface CommandRunnerOptions {
  workspace: SandboxedWorkspace;
  /** Where logs and per-test results are kept. */
  outputFolder: string;
  signal: AbortSignal;
  secrets?: readonly string[];
  /** Ends the agent's processes, and tells whether there were any. */
  stopAgent?: () => Promise<boolean>;
}

export function mentionsFullDisk(output: string): boolean {
  return /No space left on device|Disk quota exceeded/i.test(output);
}

/** Where gates run their commands: on an exact tree, in the sandbox, with the output logged. */
export class CommandRunner {
  readonly workspace: SandboxedWorkspace;
  readonly signal: AbortSignal;
  readonly stopAgent: () => Promise<boolean>;
  /** The log of the gate that is running. */
  log: CappedLog | null = null;
  readonly #options: CommandRunnerOptions;
  #lastSetup: { command: string; tree: string } | null = null;
  /** Paths that the commands themselves are known to write. The baseline's are saved, for a resume or a merge. */
  readonly #byProducts: Set<string>;
  readonly #byProductsFile: string;

  constructor(options: CommandRunnerOptions) {
    this.workspace = options.workspace;
    this.signal = options.signal;
    this.stopAgent = options.stopAgent ?? (() => Promise.resolve(false));
    this.#options = options;
    this.#byProductsFile = join(options.outputFolder, 'by-products.json');
    this.#byProducts = new Set(readJson(this.#byProductsFile, z.array(z.string())));
  }

  diff(from: string, to: string): Promise<Change[]> {
    return diffTrees(this.workspace.folders.gitDir, from, to);
  }

  read(object: string): Promise<string> {
    return readText(this.workspace.folders.gitDir, object);
  }

  files(tree: string): Promise<ProjectFiles> {
    return filesAt(this.workspace.folders.gitDir, tree);
  }

  /** The lines that a change added and removed. */
  async lines({ before, after, status }: Change): Promise<{ added: string[]; removed: string[] }> {
    if (status === 'A') return { added: (await this.read(after.hash)).split('\n'), removed: [] };
    if (status === 'D') return { added: [], removed: (await this.read(before.hash)).split('\n') };
    const args = [
      'diff',
      '--no-ext-diff',
      '--no-color',
      '--text',
      '--ignore-space-at-eol',
      '-U0',
      before.hash,
      after.hash,
    ];
    const { text } = await git(this.workspace.folders.gitDir, args);
    const body = text.slice(text.indexOf('\n@@') + 1 || text.length).split('\n');
    const marked = (mark: string): string[] =>
      body.filter((line) => line.startsWith(mark)).map((line) => line.slice(1));
    return { added: marked('+'), removed: marked('-') };
  }

  /** Leaves nothing in the workspace but `tree`: no agent, no ignored file, no scratch. */
  async cleanCheckout(tree: string): Promise<void> {
    await this.stopAgent();
    await this.workspace.workTree.scrub(tree, { ignored: true });
    this.clearScratch();
    await copyGrantedFiles(this.workspace);
    this.#lastSetup = null;
  }

  clearScratch(): void {
    rmSync(this.workspace.folders.scratch, { recursive: true, force: true });
    makePrivateFolder(this.workspace.folders.scratch);
  }

  /** Runs setup on `tree` unless it has run since the manifests last changed. Returns the run if it failed. */
  async setUp(tree: string, command: string | null, timeoutMs: number): Promise<CommandRun | null> {
    if (!command) return null;
    const last = this.#lastSetup;
    const fresh = last?.command === command && !(await this.diff(last.tree, tree)).some(({ path }) => isManifest(path));
    this.#lastSetup = fresh ? { command, tree } : null;
    if (fresh) return null;
    await this.workspace.workTree.checkout(tree);
    const run = await this.run(command, timeoutMs, 'setup');
    await this.workspace.workTree.excludeUntracked();
    if (run.exitCode !== 0) return run;
    this.#lastSetup = { command, tree };
    return null;
  }

  /**
   * Runs `work` on exactly `tree`. If the files change meanwhile, an agent's leftover process may have done it, so the
   * agent is ended and `work` runs again. `changed` lists the tracked files that changed even then.
   */
  async onTree<T>(
    tree: string,
    work: () => Promise<T>,
    options = { trusted: false },
  ): Promise<{ result: T; changed: string[] }> {
    const { workTree } = this.workspace;
    for (;;) {
      await workTree.checkout(tree);
      const result = await work();
      if (options.trusted) await workTree.excludeUntracked();
      const changes = (await this.diff(tree, await workTree.recheck())).filter(
        ({ path }) => !this.#byProducts.has(path),
      );
      if (changes.length > 0 && (await this.stopAgent())) {
        this.log?.write('\nFiles changed while the commands ran. Running them again with the agent stopped.\n');
        continue;
      }
      const harmless = changes.filter(({ status }) => options.trusted || status === 'A');
      for (const { path } of harmless) this.#byProducts.add(path);
      if (options.trusted && harmless.length > 0)
        writeFileSync(this.#byProductsFile, JSON.stringify([...this.#byProducts]));
      return { result, changed: changes.filter((change) => !harmless.includes(change)).map(({ path }) => path) };
    }
  }

  async run(
    command: string,
    timeoutMs: number,
    role: 'setup' | 'command' = 'command',
    extra: Pick<RunOptions, 'env' | 'onOutput'> = {},
  ): Promise<CommandRun> {
    const { workspace, log } = this;
    const clean = (text: string): string => redact(stripVTControlCharacters(text), this.#options.secrets ?? []);
    // Directly in scratch, whose own path no sandbox can replace with a link.
    const report = join(workspace.folders.scratch, `report-${randomUUID()}`);
    // Bytecode cached from another tree with the same timestamps would give a false verdict.
    const env = { BELAY_REPORT: report, ...(role === 'command' && { PYTHONPYCACHEPREFIX: `${report}.pycache` }) };
    log?.writePastCap(`$ ${command}\n`);
    workspace.workTree.markDirty();
    try {
      const run = await runInSandbox(
        workspace.sandbox,
        role === 'setup' ? setupPolicy(workspace) : commandPolicy(workspace),
        role === 'setup' ? withThrowawayGit(workspace.folders, command) : quoteReportPath(command),
        {
          env: { ...env, ...extra.env },
          timeoutMs,
          signal: this.signal,
          onOutput(text, stream) {
            extra.onOutput?.(clean(text), stream);
            if (!log?.full) log?.write(clean(text));
          },
        },
      );
      const tail = clean(run.tail);
      const ending = run.timedOut
        ? `stopped at its time limit of ${Math.round(timeoutMs / 1000)} s`
        : `exit code ${run.exitCode}`;
      log?.writePastCap(`${log.full ? tail : ''}[${ending}]\n\n`);
      if (log?.error) throw log.error;
      // A command that ran out of room often frees some as it fails. Its words alone may be a test's own.
      requireRoom(workspace.folders.tree, run.exitCode !== 0 && mentionsFullDisk(tail) ? 100 : 1);
      return { ...run, tail, command, results: this.#readReport(report) };
    } finally {
      for (const path of [report, `${report}.pycache`]) rmSync(path, { recursive: true, force: true });
    }
  }

  saveResults(name: string, results: TestResults): void {
    writeFileSync(join(this.#options.outputFolder, name), JSON.stringify(results), { flush: true });
  }

  loadResults(name: string | null | undefined): TestResults | null {
    return name ? (JSON.parse(readFileSync(join(this.#options.outputFolder, name), 'utf8')) as TestResults) : null;
  }

  #readReport(path: string): TestResults | null {
    const bytes = readSandboxedFile(path, limits.testReportBytes);
    if (bytes === 'too_large') {
      throw new BelayError(
        'environment',
        `The test report is over the limit of ${limits.testReportBytes / 1024 ** 2} MB. Leave captured output out of it.`,
      );
    }
    return bytes && readTestReport(new TextDecoder().decode(bytes), this.workspace.folders.tree);
  }
}
