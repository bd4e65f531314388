import { setTimeout as delay } from 'node:timers/promises';
import { parseInput } from '#main/api/serve.ts';
import { modes } from '#main/engine/modes/index.ts';
import { admit } from '#main/services/runner/admission.ts';
import { stopCampaign } from '#main/services/runner/control.ts';
import { launchRunner } from '#main/services/runner/launch.ts';
import { stopOnSignals } from '#main/services/runner/signals.ts';
import { resolveBase } from '#main/system/git/repository.ts';
import { printable } from '#main/system/platform/printable.ts';
import { findCampaign } from '#main/system/store/campaign-folders.ts';
import { readState, readSummary } from '#main/system/store/campaigns.ts';
import { readLedger } from '#main/system/store/ledger-reader.ts';
import { runRequestSchema, type RunRequest } from '#shared/api/run-request.ts';
import { BelayError, exitCodeFor, exitCodes, toProblem, type Problem } from '#shared/errors.ts';
import { isActive } from '#shared/ledger/state.ts';
import { exitCodeOfRun, type Campaign } from '#shared/ledger/summary.ts';
import { describeRow, type Narration } from '#shared/wording/narration.ts';
import { abortedBanner, campaignText } from './campaign-text.ts';
import { print, type CommonOptions } from './session.ts';
import { narrate, paint } from './terminal.ts';

// Several tracks handed over at once. Each gets a runner of its own, and this process only follows their ledgers.

interface Handover {
  name: string;
  request: RunRequest;
  /** Where this sitting's rows will begin in the ledger. */
  offset: number;
}

type Result = Campaign | { name: string; error: Problem };

const lookMs = 200;
const { bug, badInput, refused, gaveUp, waiting, done } = exitCodes;
const gravestFirst: number[] = [bug, badInput, refused, gaveUp, waiting];

export async function runSeveral(
  input: Partial<RunRequest>,
  tracks: string[],
  options: CommonOptions & { detach?: boolean },
): Promise<void> {
  const handovers = await checkAll(tracks.map((track) => parseInput(runRequestSchema, { ...input, track })));
  using stopper = stopOnSignals();
  const endings: Promise<Result>[] = [];
  for (const handover of handovers) {
    if (stopper.signal.aborted) break;
    const { name, request } = handover;
    const onProgress = (line: Narration): void => {
      if (line.tone === 'warning') say(name, line);
    };
    // One by one, so that they join the queue in the order given.
    const started = launchRunner(request, { until: 'started', onProgress });
    const ending = started.then((id) => follow(id, handover, !!options.detach, stopper.signal));
    endings.push(ending.catch((error: unknown) => ({ name, error: toProblem(error) })));
    await started.catch(({ message }: Error) => say(name, { tone: 'bad', text: message }));
  }
  const results = await Promise.all(endings);
  print(options, results, () => results.map((result) => `\n${resultText(result)}`).join('\n'));
  const codes = results.map((it) => ('error' in it ? exitCodeFor(it.error) : exitCodeOfRun(it.status)));
  if (results.length < handovers.length) codes.push(gaveUp);
  process.exitCode = gravestFirst.find((code) => codes.includes(code)) ?? done;
}

/** A mistake in any track is refused before the first has started, while its owner is still there to mend it. */
async function checkAll(requests: RunRequest[]): Promise<Handover[]> {
  const handovers: Handover[] = [];
  for (const request of requests) {
    using admission = await admit(modes[request.mode], request);
    const { earlier, fresh } = admission;
    const { name } = earlier ?? fresh;
    if (handovers.some((it) => it.name === name))
      throw new BelayError('usage', `Two of these tracks are called "${name}". Give each once, or rename one.`);
    // Pinned, so that checking out another branch while they start changes nothing.
    const base = earlier ? request.base : (await resolveBase(request.repo, request.base)).branch;
    handovers.push({ name, request: { ...request, base }, offset: earlier ? readLedger(earlier.ledger).bytes : 0 });
  }
  return handovers;
}

/** Narrates a campaign until it ends or, with `detach`, until it is queued or past its baseline. */
async function follow(id: string, handover: Handover, detach: boolean, stop: AbortSignal): Promise<Campaign> {
  const files = findCampaign(id);
  let { offset } = handover;
  for (;;) {
    if (stop.aborted) await stopCampaign(files);
    // Before the rows, so that none is missed at the end.
    const campaign = readSummary(files);
    const { rows, bytes } = readLedger(files.ledger, offset);
    offset = bytes;
    for (const line of rows.flatMap((row) => describeRow(row) ?? [])) say(handover.name, line);
    const refusal = campaign.status === 'refused' && readState(files).refusal;
    if (refusal) throw new BelayError(refusal.code, refusal.message);
    if (campaign.status === 'gave_up') process.stderr.write(`\n${abortedBanner(campaign)}\n\n`);
    const admitted = campaign.status === 'queued' || rows.some(({ type }) => type === 'turn_started');
    if (!isActive(campaign.status) || (detach && admitted)) return campaign;
    await delay(lookMs);
  }
}

function say(name: string, { tone, text }: Narration): void {
  narrate({ tone, text: `${name}: ${text}` });
}

function resultText(result: Result): string {
  if (!('error' in result)) return campaignText(result);
  return `${paint('bold', `${result.name}: could not start`)}\n${printable(result.error.message)}`;
}
