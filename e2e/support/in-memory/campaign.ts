import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { stringify } from 'smol-toml';
import { vi } from 'vitest';
import { direct } from '#main/engine/director/director.ts';
import { adoptFiles, reopen, restoreFiles } from '#main/engine/director/resume.ts';
import { modes } from '#main/engine/modes/index.ts';
import { recordOf } from '#main/runtime/agents/profile.ts';
import { loadProjectPack } from '#main/system/protocol/gate-packs.ts';
import { loadSettings } from '#main/system/settings/load.ts';
import { campaignFiles, campaignsFolder, type CampaignFiles } from '#main/system/store/campaign-files.ts';
import { projectFolder } from '#main/system/store/home.ts';
import { Ledger } from '#main/system/store/ledger.ts';
import type { RunRequest } from '#shared/api/run-request.ts';
import type { Row } from '#shared/ledger/rows.ts';
import { inLane } from '#shared/ledger/state.ts';
import type { Pack } from '#shared/schemas/pack.ts';
import { starterFiles } from '../starter-files.ts';
import { MemoryAgent, type Script } from './agent.ts';
import { TestClock } from './clock.ts';
import { MemoryExecutor } from './executor.ts';
import { MemoryWorkspace, type Files } from './workspace.ts';

/**
 * The real director, modes, gates and ledger, in this process. The workspace, its commands, the agent and the clock are
 * in memory. The files are also written to a folder, where Belay reads the plan and the settings.
 */
export class MemoryCampaign implements Disposable {
  readonly folder = mkdtempSync(join(tmpdir(), 'belay-memory-'));
  readonly repo = join(this.folder, 'repo');
  readonly clock = new TestClock();
  /** By path. Deleting one is like deleting its folder. */
  readonly workspaces = new Map<string, MemoryWorkspace>();
  readonly workspace = new MemoryWorkspace('/workspace', this.workspaces);
  readonly executor = new MemoryExecutor(this.workspace, this.clock);
  readonly agent = new MemoryAgent('scripted', this.workspace, this.clock);
  readonly fallbacks: MemoryAgent[] = [];
  reviewer: MemoryAgent | undefined;
  readonly escalations: MemoryAgent[] = [];
  /** How many lanes beside the first the machine has room for. */
  freeSlots = Infinity;
  /** Those of the latest campaign. */
  files: CampaignFiles;
  /** Replaces the pack that a new campaign would get. */
  pack: Pack | undefined;
  onRow: (row: Row) => void = () => {};
  #runs = 0;
  #provesFully = false;
  #stopper = new AbortController();
  readonly #committed: Files;

  /** A null file is left out of the starter project. */
  constructor(files: Record<string, string | null> = {}) {
    vi.stubEnv('BELAY_HOME', join(this.folder, 'state'));
    this.workspace.write({ ...starterFiles, ...files });
    this.#committed = this.workspace.files;
    this.write(this.#committed);
  }

  /** Changes the user's checkout, as an edit of the plan or the settings does. */
  write(files: Files) {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.repo, path)), { recursive: true });
      writeFileSync(join(this.repo, path), text);
    }
  }

  /** Sets what only the user's own configuration may set for this project. */
  grant(grants: object) {
    mkdirSync(join(this.folder, 'state'), { recursive: true });
    writeFileSync(join(this.folder, 'state', 'config.toml'), stringify({ projects: { [this.repo]: grants } }));
  }

  /** Mutants and the second opinion are off until a test asks for them. */
  proveFully() {
    this.#provesFully = true;
  }

  script(script: Script) {
    this.agent.script = script;
  }

  addFallback(name: string, script: Script) {
    const agent = new MemoryAgent(name, this.workspace, this.clock);
    agent.script = script;
    this.fallbacks.push(agent);
  }

  addEscalation(name: string, script: Script) {
    const agent = new MemoryAgent(name, this.workspace, this.clock);
    agent.script = script;
    this.escalations.push(agent);
    return agent;
  }

  async run(request: Partial<RunRequest> = { track: 'maths' }) {
    const { mode = 'autodev' } = request;
    const { name, entries } = await modes[mode].intake({ ...request, mode, repo: this.repo });
    const id = `test-${++this.#runs}`;
    this.files = campaignFiles(join(campaignsFolder(projectFolder(this.repo)), id));
    const { git, workTree } = this.workspace;
    const tree = git.writeTree(this.#committed);
    await workTree.checkout(tree);
    const started = {
      type: 'started',
      id,
      mode,
      name,
      repo: this.repo,
      branch: `${mode}/${name}`,
      base: 'trunk',
      base_commit: await git.commit({ tree, parents: [], message: 'Start' }),
      pack: this.pack ?? loadProjectPack(mode, this.repo),
      ...this.#setup(),
      tree,
    } as const;
    using ledger = await Ledger.create(this.files, [started, ...entries], this.clock);
    ledger.onRow = this.onRow;
    return await this.#direct(ledger);
  }

  /** `before` can add rows first, as an approval, a hint or a review does. */
  async resume(before: (ledger: Ledger) => void = () => {}) {
    using ledger = await Ledger.open(this.files, 0, this.clock);
    ledger.onRow = this.onRow;
    before(ledger);
    const changes = modes[ledger.state.start.mode].refresh(ledger.state, this.files);
    reopen(ledger, { type: 'resumed', ...this.#setup(), tree: await adoptFiles(inLane(ledger.state), this.workspace) });
    for (const entry of changes) ledger.append(entry);
    await restoreFiles(inLane(ledger.state), this.workspace);
    return await this.#direct(ledger);
  }

  stop() {
    this.#stopper.abort();
  }

  [Symbol.dispose]() {
    rmSync(this.folder, { recursive: true, force: true });
  }

  #setup() {
    const { settings } = loadSettings(this.repo);
    const proof = this.#provesFully ? settings.proof : { ...settings.proof, mutants: 0, second_opinion: false };
    const escalate = this.escalations.length > 0 ? this.escalations.map(({ profile }) => profile.name) : undefined;
    return { workspace: '/workspace', agent: recordOf(this.agent.profile), settings: { ...settings, proof, escalate } };
  }

  readonly #lanes = {
    open: async (lane) => {
      const path = `/workspace-${lane.id + 1}`;
      const known = lane.workspace === path ? this.workspaces.get(path) : undefined;
      const workspace = known ?? new MemoryWorkspace(path, this.workspaces);
      const move = (agent: MemoryAgent) => agent.in(workspace);
      return {
        workspace,
        executor: this.executor.in(workspace),
        agents: [this.agent, ...this.fallbacks].map(move),
        reviewer: this.reviewer && move(this.reviewer),
        escalations: this.escalations.map(move),
        intact: !!known,
        claim() {},
      };
    },
    takeSlot: async () => {
      if (this.freeSlots === 0) return null;
      this.freeSlots--;
      return { [Symbol.dispose]: () => this.freeSlots++ };
    },
  };

  async #direct(ledger: Ledger) {
    const { workspace, executor, clock, agent, fallbacks } = this;
    const { state } = ledger;
    this.#stopper = new AbortController();
    const stop = this.#stopper.signal;
    await direct({
      mode: modes[state.start.mode],
      ledger,
      workspace,
      executor,
      agents: [agent, ...fallbacks],
      reviewer: this.reviewer,
      escalations: this.escalations,
      lanes: this.#lanes,
      clock,
      stop,
    });
    const summary = ledger.summary();
    const lines = readFileSync(this.files.ledger, 'utf8').trimEnd().split('\n');
    const rows: Row[] = lines.map((line) => JSON.parse(line));
    const ofType = (wanted: string) => rows.filter(({ type }) => type === wanted);
    return {
      ...summary,
      state,
      rows,
      ofType,
      /** Why each failed step failed. */
      failures: ofType('step_failed').map(({ reason }) => reason),
      /** Each prompt's step, task and attempt, as in "red 1 1". */
      places: agent.prompts.map((prompt) => /^Step: .*/m.exec(prompt)[0].replace(/\w+: |\| /g, '')),
      proofs: summary.tasks.map(({ proof }) => proof),
      verdicts: summary.experiments.map(({ verdict }) => verdict),
      /** The files at the branch's tip. */
      tip: workspace.git.filesOf(state.head.commit),
      reportText: summary.report ? readFileSync(summary.report, 'utf8') : '',
    };
  }
}
