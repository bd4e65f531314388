import { join } from 'node:path';
import type { RunRequest } from '#shared/api/run-request.ts';
import type { Campaign } from '#shared/campaign.ts';
import { BelayError } from '#shared/errors.ts';
import type { Entry, Row, Sitting } from '#shared/ledger/rows.ts';
import { isUnfinished, type CampaignState } from '#shared/ledger/state.ts';
import { defaultParallel, webhookOf, type Night } from '#shared/night.ts';
import { statusWords } from '#shared/wording.ts';
import { loadCard } from '../agents/card.ts';
import { recordOf } from '../agents/profile.ts';
import { selectCrew } from '../agents/select.ts';
import { withDemoModel } from '../demo/model.ts';
import { isDemoRepository } from '../demo/project.ts';
import { Crew } from '../director/crew.ts';
import { direct } from '../director/director.ts';
import type { Mode } from '../director/mode.ts';
import { Bench } from '../gates/bench.ts';
import { commitIdentity, resolveBase, type Base } from '../git/repository.ts';
import { modes } from '../modes/index.ts';
import { rehearseWalls, requireWalls } from '../sandbox/canary.ts';
import { agentPolicy } from '../sandbox/policies.ts';
import { loadSettings, loadUserConfig, type ProjectSettings } from '../settings/load.ts';
import { loadProjectPack } from '../settings/packs.ts';
import { findCampaign } from '../store/campaigns.ts';
import { watchInbox } from '../store/inbox.ts';
import { readLedger } from '../store/ledger-reader.ts';
import { Ledger } from '../store/ledger.ts';
import { belayHome } from '../store/paths.ts';
import { Transcript } from '../store/transcript.ts';
import { openSite } from '../workspace/site.ts';
import { admit } from './admission.ts';
import { keepAwake } from './awake.ts';
import { begin, beginQueued, noWorkspace, type Beginning } from './begin.ts';
import { recordStop } from './control.ts';
import { takeTicket } from './queue.ts';
import { recordFailedStart, requeue, waitForSlot } from './queued.ts';
import { resume } from './resume.ts';
import { stopOnSignals } from './signals.ts';
import { keepHeapSmall } from './small-heap.ts';
import { showToast } from './toast.ts';
import { deliver, messageFor } from './webhook.ts';

export interface RunObserver {
  /** Called for every row, from the one that starts, queues or resumes the campaign. */
  onRow(row: Row, state: CampaignState): void;
  /** Trouble that costs the campaign nothing, and so is not in its ledger. */
  onWarning?(text: string): void;
}

interface Runner {
  request: RunRequest;
  observer: RunObserver;
  stopper: AbortController;
  night: () => Night;
}

interface Outcome {
  state: CampaignState;
  campaign: Campaign;
}

const mostBlockedHosts = 50;

/** The runner: one campaign, from its start or resumption until it needs a person. */
export async function runCampaign(request: RunRequest, observer: RunObserver): Promise<Campaign> {
  using stopper = stopOnSignals();
  const night = followNightSettings();
  const warn = (text: string): void => observer.onWarning?.(text);
  using _awake = night().keep_awake === false ? null : keepAwake(process.platform, warn);
  const { state, campaign } = await sit({ request, observer, stopper, night });

  // Every lease has been let go by now, so a slow server holds up neither the queue nor a review.
  if (request.toast) await showToast(campaign);
  const webhook = isDemoRepository(request.repo) ? null : webhookOf(night());
  const message = messageFor(campaign);
  const failure = webhook && message && (await deliver(webhook, message, { signal: stopper.signal }));
  if (failure) warn(failure);
  if (state.refusal) throw new BelayError(state.refusal.code, state.refusal.message);
  return campaign;
}

/** Admits the campaign, waits for a slot if there is none, and works. */
async function sit(runner: Runner): Promise<Outcome> {
  const { request, observer, stopper, night } = runner;
  const { repo } = request;
  const mode = modes[request.mode];
  await using project = await withDemoModel(repo, loadSettings(repo));
  // Before the track is looked for, so that a repository with no commits is told so first.
  const wantedBase = request.id || request.resume ? null : await resolveBase(repo, request.base);
  using admission = await admit(mode, request);
  using earlier = admission.earlier ? await openForResume(admission.earlier) : null;
  const before = earlier?.state;
  const pack = before?.start.pack ?? loadProjectPack(mode.name, repo);
  const base = before
    ? { branch: before.start.base, commit: before.start.base_commit }
    : (wantedBase ?? (await resolveBase(repo, request.base)));
  if (request.base !== undefined && request.base !== base.branch) {
    throw new BelayError(
      'usage',
      `This campaign started from ${base.branch}, and --base cannot change that. Leave it out, or discard the campaign.`,
    );
  }
  const changes = earlier ? mode.refresh(earlier.state, earlier.files) : [];
  const crew = selectCrew({ repo, project, card: loadCard(mode.role), name: request.agent }, before?.agent);
  const [profile] = crew;
  const sitting = {
    agent: recordOf(profile),
    settings: project.settings,
  };
  const beginning = admission.fresh && { ...sitting, mode: mode.name, pack, base, campaign: admission.fresh };
  const hints: Entry[] = request.hint ? [{ type: 'hint', text: request.hint }] : [];

  using ticket = await takeTicket(join(belayHome(), 'queue'));
  const slots = (): number => night().parallel ?? defaultParallel;
  const queued = { type: 'queued', ahead: ticket.ahead(), slots: slots() } as const;
  const mustWait = queued.ahead >= queued.slots;
  using enrolled = mustWait && beginning ? await beginQueued(repo, beginning, queued) : null;
  const existing = enrolled ?? earlier;
  const job = { mode, project, crew, sitting, base, beginning, existing, changes, hints };
  if (!mustWait || !existing) return await work(runner, job);

  {
    using _inbox = attend(runner, existing);
    if (enrolled) for (const row of readLedger(enrolled.files.ledger).rows) observer.onRow(row, enrolled.state);
    else requeue(existing, queued);
    for (const hint of hints) existing.append(hint);
    if (!(await waitForSlot(existing, () => ticket.ahead() < slots(), stopper.signal))) return outcomeOf(existing);
  }
  return await work(runner, { ...job, hints: [] }).catch((error: unknown) => {
    if (existing.state.status !== 'queued') throw error;
    // A Ctrl-C reaches the commands that prepare the workspace too, and fails them.
    if (stopper.signal.aborted) recordStop(existing);
    else recordFailedStart(existing, mode, error);
    return outcomeOf(existing);
  });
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

async function work(runner: Runner, job: Job): Promise<Outcome> {
  const { request, observer, stopper } = runner;
  const { mode, project, crew, sitting, base, beginning, existing, changes, hints } = job;
  const [profile] = crew;
  const { repo } = request;
  const before = existing?.state;
  await using site = await openSite({
    repo,
    project,
    commit: base.commit,
    tools: [project.settings.quick_test ?? ''],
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

const outcomeOf = (ledger: Ledger): Outcome => ({ state: ledger.state, campaign: ledger.summary() });

/** Passes the ledger's rows on to the observer, and acts on what arrives in its inbox. */
function attend({ observer, stopper }: Runner, ledger: Ledger): Disposable {
  ledger.onRow = (row) => observer.onRow(row, ledger.state);
  return watchInbox(ledger.files.inbox, (it) =>
    it.kind === 'stop' ? stopper.abort() : ledger.append({ type: 'hint', text: it.text }),
  );
}

/** The settings as they are now, so that a change reaches runners that are already waiting or working. */
function followNightSettings(): () => Night {
  let night = loadUserConfig().night;
  return () => {
    try {
      ({ night } = loadUserConfig());
    } catch {
      // A settings file that is being edited must not end the night.
    }
    return night ?? {};
  };
}

async function openForResume({ id }: Campaign): Promise<Ledger> {
  const ledger = await Ledger.open(findCampaign(id));
  if (!ledger)
    throw new BelayError('wrong_state', `${id} is in use by another Belay process. Try again when that has finished.`);
  const { status } = ledger.state;
  if (isUnfinished(status)) return ledger;
  ledger[Symbol.dispose]();
  throw new BelayError(
    'wrong_state',
    `${id} cannot be resumed, because its status is "${statusWords[status].toLowerCase()}".`,
  );
}
