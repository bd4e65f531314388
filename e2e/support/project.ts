import { execa } from 'execa';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, watch, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { stringify } from 'smol-toml';
import { startScriptedModel, type Script } from '#main/services/demo/scripted-model.ts';
import { starterFiles } from './starter-files.ts';

export const root = resolve(import.meta.dirname, '..', '..');
export const cli = join(root, 'out', 'main', 'cli.js');

const agentFolder = join(import.meta.dirname, 'agent');

/** A real repository with a throwaway HOME and Belay home, and the built CLI to run on it. */
export class Project {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'belay-test-')));
  readonly repo: string;
  readonly home = join(this.folder, 'home');
  readonly belayHome = join(this.folder, 'state');
  readonly env: Record<string, string> = {
    PATH: process.env.PATH ?? '',
    HOME: this.home,
    BELAY_HOME: this.belayHome,
    GIT_CONFIG_NOSYSTEM: '1',
    // Nothing listens there, so no test can reach a real registry.
    npm_config_registry: 'http://127.0.0.1:9/',
    PIP_INDEX_URL: 'http://127.0.0.1:9/',
    UV_OFFLINE: '1',
    CARGO_NET_OFFLINE: 'true',
    // Nor the machine's own system bus, to keep it awake.
    DBUS_SYSTEM_BUS_ADDRESS: `unix:path=${join(this.folder, 'no-bus')}`,
  };
  #provesFully = false;
  readonly #cleanups: (() => unknown)[] = [];

  /** A null file is left out of the starter project. */
  constructor(files: Record<string, string | null> = {}, name = 'maths repo é') {
    this.repo = join(this.folder, name);
    for (const path of [this.repo, this.home, this.belayHome, join(this.folder, 'script')])
      mkdirSync(path, { mode: 0o700 });
    writeFileSync(join(this.home, '.gitconfig'), '[user]\nname = Test User\nemail = user@example.com\n');
    this.git('init', '--initial-branch=trunk');
    this.commit({ ...starterFiles, ...files });
    this.configure({});
    this.script({});
  }

  configure(config: Record<string, unknown>, grants?: Record<string, unknown>) {
    const script = join(this.folder, 'script');
    const scripted = {
      command: ['node', join(agentFolder, 'agent.mjs'), join(script, 'turns.json')],
      read: [agentFolder, script],
      env: ['SCRIPTED_KEY'],
    };
    const whole = {
      agent: 'scripted',
      agents: { scripted },
      projects: {
        [this.repo]: { ...(!this.#provesFully && { proof: { mutants: 0, second_opinion: false } }), ...grants },
      },
      ...config,
    };
    writeFileSync(join(this.belayHome, 'config.toml'), stringify(whole));
  }

  /** Mutants and the second opinion are off, for speed, until a test asks for them. */
  proveFully() {
    this.#provesFully = true;
    this.configure({});
  }

  script(turns: Record<string, unknown>) {
    writeFileSync(join(this.folder, 'script', 'turns.json'), JSON.stringify(turns));
  }

  /** Switches to the real OpenCode, on a scripted model with a dummy key. */
  async useOpenCode(script: Script) {
    const model = await startScriptedModel(script);
    this.#cleanups.push(() => model[Symbol.asyncDispose]());
    this.env.MOCK_KEY = 'dummy-key-0123456789';
    this.configure({
      agent: 'opencode',
      model: 'mock/scripted',
      providers: { mock: { base_url: model.baseUrl, key_env: 'MOCK_KEY', context: 1_000_000 } },
    });
    return model;
  }

  write(files: Record<string, string | Buffer | null>) {
    for (const [path, content] of Object.entries(files)) {
      const file = resolve(this.repo, path);
      mkdirSync(dirname(file), { recursive: true });
      if (content === null) rmSync(file, { force: true });
      else writeFileSync(file, content);
    }
  }

  read(path: string) {
    return readFileSync(resolve(this.repo, path), 'utf8');
  }

  commit(files: Record<string, string | Buffer | null>) {
    this.write(files);
    this.git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '--message=A commit of the user’s');
  }

  git(...args: string[]) {
    return execFileSync('git', args, {
      cwd: this.repo,
      env: this.env,
      encoding: 'utf8',
      stdio: 'pipe',
      maxBuffer: 1024 ** 3,
    }).trimEnd();
  }

  spawn(...args: string[]) {
    return execa(process.execPath, [cli, ...args], {
      cwd: this.repo,
      env: this.env,
      extendEnv: false,
      reject: false,
      stdin: 'ignore',
    });
  }

  /** Runs a command with --json. */
  async belay(...args: string[]) {
    const { exitCode, stdout, stderr } = await this.spawn(...args, '--json');
    return { exitCode, stderr, json: JSON.parse(stdout) };
  }

  async run(...args: string[]) {
    const result = await this.belay('run', 'maths', ...args);
    return {
      ...result,
      proofs: result.json.tasks?.map((task) => task.proof),
      rows: result.json.ledger ? readLines(result.json.ledger) : [],
    };
  }

  async [Symbol.asyncDispose]() {
    const { json } = await this.belay('status', '--repo', this.repo);
    for (const { id } of Array.isArray(json) ? json.filter(({ status }) => /running|queued/.test(status)) : [])
      await this.belay('stop', id);
    for (const cleanup of this.#cleanups) await cleanup();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** The whole lines of a JSON Lines file. */
export function readLines(path: string) {
  const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : [];
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

export const transcriptOf = (campaign: { ledger: string }) =>
  readLines(join(dirname(campaign.ledger), 'transcript.jsonl'));
export const promptsOf = (campaign: { ledger: string }) =>
  transcriptOf(campaign).flatMap(({ kind, text }) => (kind === 'prompt' ? text : []));

/** Resolves once `holds` is true, looking again whenever something in `folder` changes. */
export function whenTrue(folder: string, holds: () => boolean) {
  return new Promise<void>((done) => {
    const look = () => {
      if (!holds()) return;
      watcher.close();
      done();
    };
    const watcher = watch(folder, look);
    look();
  });
}

export const whenAgentSays = (campaign: { ledger: string }, words: string) =>
  whenTrue(dirname(campaign.ledger), () =>
    transcriptOf(campaign).some(({ kind, text }) => kind === 'message' && text.includes(words)),
  );
