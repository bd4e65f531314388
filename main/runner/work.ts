import type { RunRequest } from '#shared/api/run-request.ts';
import type { Campaign } from '#shared/campaign.ts';
import type { Entry, Row, Sitting } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import type { Night } from '#shared/night.ts';
import { gateCommands } from '#shared/pack.ts';
import type { selectCrew } from '../agents/select.ts';
import { Crew } from '../director/crew.ts';
import { direct } from '../director/director.ts';
import type { Mode } from '../director/mode.ts';
import { Bench } from '../gates/bench.ts';
import { commitIdentity, type Base } from '../git/repository.ts';
import { rehearseWalls, requireWalls } from '../sandbox/canary.ts';
import { agentPolicy } from '../sandbox/policies.ts';
import type { ProjectSettings } from '../settings/load.ts';
import { watchInbox } from '../store/inbox.ts';
import type { Ledger } from '../store/ledger.ts';
import { Transcript } from '../store/transcript.ts';
import { openSite } from '../workspace/site.ts';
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
  crew: ReturnType<typeof selectCrew>;
  sitting: Pick<Sitting, 'agent' | 'settings'>;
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
  await using site = await openSite({
    repo,
    project,
    commit: base.commit,
    tools: [project.settings.quick_test ?? '', measure, holdout, ...(pack ? gateCommands(pack) : [])],
    own: before && before.workspace !== noWorkspace(repo) ? { id: before.start.id, tree: before.workspace } : undefined,
  });
  const walls = await rehearseWalls(site.sandbox, agentPolicy(site, profile.needs), site.workspace);
  requireWalls(walls);
  const identity = await commitIdentity(repo);

  using fresh = beginning && !existing ? await begin(site, beginning) : null;
  const ledger = fresh ?? existing;
  if (!ledger) throw new Error('A campaign was admitted as neither new nor resumed.');
  using _inbox = attend(runner, ledger);
  if (fresh) observer.onRow(ledger.state.start, ledger.state);
  else await resume({ ledger, site, identity }, sitting, changes);
  for (const hint of hints) ledger.append(hint);
  using _blocked = site.sandbox.onBlockedHost((host) => {
    const { blockedHosts, status } = ledger.state;
    if (status === 'running' && !blockedHosts.includes(host) && blockedHosts.length < mostBlockedHosts)
      ledger.append({ type: 'host_blocked', host });
  });

  using transcript = new Transcript(ledger.files.transcript);
  await using agent = new Crew(site, crew, transcript, ledger);
  const stop = stopper.signal;
  const bench = new Bench({
    site,
    outputFolder: ledger.files.output,
    signal: stop,
    secrets: profile.secrets,
    stopAgent: () => agent.stop(),
  });
  keepHeapSmall();
  await direct({ mode, ledger, site, bench, agent, identity, stop, sandbox: { helper: site.sandbox.helper, walls } });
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
