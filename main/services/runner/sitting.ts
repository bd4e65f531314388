import { join } from 'node:path';
import { modes } from '#main/engine/modes/index.ts';
import { loadCard } from '#main/runtime/agents/card.ts';
import { recordOf } from '#main/runtime/agents/profile.ts';
import { selectAgents } from '#main/runtime/agents/select.ts';
import { resolveBase } from '#main/system/git/repository.ts';
import { loadProjectPack } from '#main/system/protocol/gate-packs.ts';
import { findCampaign } from '#main/system/store/campaign-folders.ts';
import { belayHome } from '#main/system/store/home.ts';
import { readLedger } from '#main/system/store/ledger-reader.ts';
import { Ledger } from '#main/system/store/ledger.ts';
import { BelayError } from '#shared/errors.ts';
import type { Entry } from '#shared/ledger/rows.ts';
import { isUnfinished } from '#shared/ledger/state.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { defaultParallel } from '#shared/schemas/night.ts';
import { statusWords } from '#shared/wording/campaign.ts';
import { openProject } from '../project/open.ts';
import { admit } from './admission.ts';
import { beginQueued } from './begin.ts';
import { recordStop } from './control.ts';
import { takeTicket } from './queue.ts';
import { recordFailedStart, requeue, waitForSlot } from './queued.ts';
import { attend, outcomeOf, work, type Outcome, type Runner } from './work.ts';

/** Admits the campaign, waits for a slot if there is none, and works. */
export async function sit(runner: Runner): Promise<Outcome> {
  const { request, observer, stopper, night } = runner;
  const { repo } = request;
  const mode = modes[request.mode];
  await using project = await openProject(repo);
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
  const crew = selectAgents({ repo, project, card: loadCard(mode.role), name: request.agent }, before?.agent);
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
