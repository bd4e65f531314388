import { AgentPool } from '#main/engine/director/agent-pool.ts';
import { direct } from '#main/engine/director/director.ts';
import type { Mode } from '#main/engine/director/mode.ts';
import type { selectAgents } from '#main/runtime/agents/select.ts';
import { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { rehearseWalls, requireWalls } from '#main/runtime/workspace/canary.ts';
import { agentPolicy } from '#main/runtime/workspace/policies.ts';
import { openWorkspace } from '#main/runtime/workspace/sandboxed-workspace.ts';
import { commitIdentity, type Base } from '#main/system/git/repository.ts';
import type { ProjectSettings } from '#main/system/settings/load.ts';
import { watchInbox } from '#main/system/store/inbox.ts';
import type { Ledger } from '#main/system/store/ledger.ts';
import { Transcript } from '#main/system/store/transcript.ts';
import type { RunRequest } from '#shared/api/run-request.ts';
import type { Entry, Row, RunSetup } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import type { Night } from '#shared/schemas/night.ts';
import { gateCommands } from '#shared/schemas/pack.ts';
import { begin, noWorkspace, type Beginning } from './begin.ts';
import { resume } from './resume.ts';
import { keepHeapSmall } from './small-heap.ts';

export interface RunObserver {
  /** Called for every row, from the one that starts, queues or resumes the campaign. */
  onRow(row: Row, state: CampaignState): void;
  /** Trouble that costs the campaign nothing, and so is not in its ledger. */
  onWarning?(text: string): void;
}

export interface Runner {
  request: RunRequest;
  observer: RunObserver;
  stopper: AbortController;
  night: () => Night;
}

export interface Outcome {
  state: CampaignState;
  campaign: Campaign;
}

interface Job {
  mode: Mode;
  project: ProjectSettings;
  crew: ReturnType<typeof selectAgents>;
  sitting: Pick<RunSetup, 'agent' | 'settings'>;
  base: Base;
  /** How to start the campaign, unless it has a ledger already. */
  beginning: Beginning | undefined;
  existing: Ledger | null;
  changes: Entry[];
  hints: Entry[];
}

const mostBlockedHosts = 50;

/** Opens the workspace and its sandbox, begins or resumes the campaign there, and hands it to the director. */
export async function work(runner: Runner, job: Job): Promise<Outcome> {
  const { request, observer, stopper } = runner;
  const { mode, project, crew, sitting, base, beginning, existing, changes, hints } = job;
  const [profile] = crew;
  const { repo } = request;
  const before = existing?.state;
  const pack = before?.start.pack ?? beginning?.pack;
  const { measure = '', holdout = '' } = before?.research.spec ?? {};
  await using workspace = await openWorkspace({
    repo,
    project,
    commit: base.commit,
    tools: [project.settings.quick_test ?? '', measure, holdout, ...(pack ? gateCommands(pack) : [])],
    own: before && before.workspace !== noWorkspace(repo) ? { id: before.start.id, tree: before.workspace } : undefined,
  });
  const walls = await rehearseWalls(workspace.sandbox, agentPolicy(workspace, profile.needs), workspace.folders);
  requireWalls(walls);
  const identity = await commitIdentity(repo);

  using fresh = beginning && !existing ? await begin(workspace, beginning) : null;
  const ledger = fresh ?? existing;
  if (!ledger) throw new Error('A campaign was admitted as neither new nor resumed.');
  using _inbox = attend(runner, ledger);
  if (fresh) observer.onRow(ledger.state.start, ledger.state);
  else await resume({ ledger, workspace, identity }, sitting, changes);
  for (const hint of hints) ledger.append(hint);
  using _blocked = workspace.sandbox.onBlockedHost((host) => {
    const { blockedHosts, status } = ledger.state;
    if (status === 'running' && !blockedHosts.includes(host) && blockedHosts.length < mostBlockedHosts)
      ledger.append({ type: 'host_blocked', host });
  });

  using transcript = new Transcript(ledger.files.transcript);
  await using agent = new AgentPool(workspace, crew, transcript, ledger);
  const stop = stopper.signal;
  const commandRunner = new CommandRunner({
    workspace,
    outputFolder: ledger.files.output,
    signal: stop,
    secrets: profile.secrets,
    stopAgent: () => agent.stop(),
  });
  keepHeapSmall();
  await direct({
    mode,
    ledger,
    workspace,
    runner: commandRunner,
    agent,
    identity,
    stop,
    sandbox: { helper: workspace.sandbox.helper, walls },
  });
  return outcomeOf(ledger);
}

export const outcomeOf = (ledger: Ledger): Outcome => ({ state: ledger.state, campaign: ledger.summary() });

/** Passes the ledger's rows on to the observer, and acts on what arrives in its inbox. */
export function attend({ observer, stopper }: Runner, ledger: Ledger): Disposable {
  ledger.onRow = (row) => observer.onRow(row, ledger.state);
  return watchInbox(ledger.files.inbox, (it) =>
    it.kind === 'stop' ? stopper.abort() : ledger.append({ type: 'hint', text: it.text }),
  );
}
