import type { RunRequest } from '#shared/api/run-request.ts';
import type { Campaign } from '#shared/campaign.ts';
import { BelayError } from '#shared/errors.ts';
import type { Entry, Row } from '#shared/ledger/rows.ts';
import { isUnfinished, type CampaignState } from '#shared/ledger/state.ts';
import { statusWords } from '#shared/wording.ts';
import { loadCard } from '../agents/card.ts';
import { selectAgent } from '../agents/select.ts';
import { AgentWorker } from '../agents/worker.ts';
import { withDemoModel } from '../demo/model.ts';
import { direct } from '../director/director.ts';
import { Bench } from '../gates/bench.ts';
import { commitIdentity, resolveBase } from '../git/repository.ts';
import { modes } from '../modes/index.ts';
import { rehearseWalls, requireWalls } from '../sandbox/canary.ts';
import { agentPolicy } from '../sandbox/policies.ts';
import { loadSettings } from '../settings/load.ts';
import { loadProjectPack } from '../settings/packs.ts';
import { findCampaign } from '../store/campaigns.ts';
import { watchInbox } from '../store/inbox.ts';
import { Ledger } from '../store/ledger.ts';
import { Transcript } from '../store/transcript.ts';
import { openSite } from '../workspace/site.ts';
import { admit } from './admission.ts';
import { begin } from './begin.ts';
import { resume } from './resume.ts';
import { showToast } from './toast.ts';

export interface RunObserver {
  /** Called for every row, from the one that starts or resumes the campaign. */
  onRow(row: Row, state: CampaignState): void;
}

const mostBlockedHosts = 50;

/** The runner: one campaign, from its start or resumption until it needs a person. */
export async function runCampaign(request: RunRequest, observer: RunObserver): Promise<Campaign> {
  const { repo } = request;
  const mode = modes[request.mode];
  using stopper = stopOnSignals();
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
  const profile = selectAgent({ repo, project, card: loadCard(mode.role), name: request.agent ?? before?.agent.name });
  const sitting = {
    agent: { name: profile.name, model: profile.model, payer: profile.payer },
    settings: project.settings,
  };
  const hints: Entry[] = request.hint ? [{ type: 'hint', text: request.hint }] : [];

  await using site = await openSite({
    repo,
    project,
    commit: base.commit,
    own: before && { id: before.start.id, tree: before.workspace },
  });
  const walls = await rehearseWalls(site.sandbox, agentPolicy(site, profile.needs), site.workspace);
  requireWalls(walls);
  const identity = await commitIdentity(repo);

  using fresh = admission.fresh
    ? await begin(site, { ...sitting, mode: mode.name, pack, base, campaign: admission.fresh })
    : null;
  const ledger = fresh ?? earlier;
  if (!ledger) throw new Error('A campaign was admitted as neither new nor resumed.');
  ledger.onRow = (row) => observer.onRow(row, ledger.state);
  using _inbox = watchInbox(ledger.files.inbox, (it) =>
    it.kind === 'stop' ? stopper.abort() : ledger.append({ type: 'hint', text: it.text }),
  );
  if (fresh) observer.onRow(ledger.state.start, ledger.state);
  else await resume({ ledger, site, identity }, sitting, changes);
  for (const hint of hints) ledger.append(hint);
  using _blocked = site.sandbox.onBlockedHost((host) => {
    const { blockedHosts, status } = ledger.state;
    if (status === 'running' && !blockedHosts.includes(host) && blockedHosts.length < mostBlockedHosts)
      ledger.append({ type: 'host_blocked', host });
  });

  using transcript = new Transcript(ledger.files.transcript);
  await using agent = new AgentWorker(site, profile, transcript);
  const stop = stopper.signal;
  const bench = new Bench({
    site,
    outputFolder: ledger.files.output,
    signal: stop,
    secrets: profile.secrets,
    stopAgent: () => agent.stop(),
  });
  await direct({ mode, ledger, site, bench, agent, identity, stop, sandbox: { helper: site.sandbox.helper, walls } });

  if (request.toast) await showToast(ledger.summary());
  const { refusal } = ledger.state;
  if (refusal) throw new BelayError(refusal.code, refusal.message);
  return ledger.summary();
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

function stopOnSignals(): AbortController & Disposable {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
  for (const signal of signals) process.once(signal, abort);
  return Object.assign(controller, { [Symbol.dispose]: () => signals.forEach((signal) => process.off(signal, abort)) });
}
