import { setTimeout as delay } from 'node:timers/promises';
import { modes } from '#main/engine/modes/index.ts';
import { resolveBase } from '#main/system/git/repository.ts';
import { findCampaign, readState, readSummary } from '#main/system/store/campaigns.ts';
import { readLedger } from '#main/system/store/ledger-reader.ts';
import type { RunRequest } from '#shared/api/run-request.ts';
import type { BatchResult } from '#shared/api/terminal.ts';
import { BelayError, toProblem } from '#shared/errors.ts';
import { isActive } from '#shared/ledger/state.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { describeRow, type Narration } from '#shared/wording/narration.ts';
import { admit } from '../runner/admission.ts';
import { stopCampaign } from '../runner/control.ts';
import { launchRunner } from '../runner/launch.ts';
import { stopOnSignals } from '../runner/signals.ts';

export interface BatchOptions {
  /** Return once each campaign is queued or past its baseline, instead of when it ends. */
  detach: boolean;
  onProgress: (track: string, line: Narration) => void;
  onGaveUp: (campaign: Campaign) => void;
}

interface CheckedTrack {
  name: string;
  /** The same for two spellings of one track. */
  key: string;
  request: RunRequest;
  /** The ledger's size before this run, so that a resumed campaign's earlier rows are not reported again. */
  offset: number;
}

const pollMs = 200;

/**
 * Gives each track a runner of its own, and follows their ledgers. Ctrl-C stops them all, and a track that had not
 * been started by then has no result.
 */
export async function runBatch(requests: RunRequest[], options: BatchOptions): Promise<BatchResult[]> {
  const tracks = await checkAll(requests);
  using stopper = stopOnSignals();
  const results: Promise<BatchResult>[] = [];
  for (const track of tracks) {
    if (stopper.signal.aborted) break;
    const { name, request } = track;
    const onProgress = (line: Narration): void => {
      if (line.tone === 'warning') options.onProgress(name, line);
    };
    // One by one, so that they join the queue in the order given.
    const started = launchRunner(request, { until: 'started', onProgress });
    const ended = started.then((id) => follow(id, track, options, stopper.signal));
    results.push(
      ended.catch((error: unknown) => {
        const { code, message } = toProblem(error);
        return { name, error: { code, message } };
      }),
    );
    await started.catch(({ message }: Error) => options.onProgress(name, { tone: 'bad', text: message }));
  }
  return await Promise.all(results);
}

/** A mistake in any track is refused before the first has started, while the user is still there to fix it. */
async function checkAll(requests: RunRequest[]): Promise<CheckedTrack[]> {
  const tracks: CheckedTrack[] = [];
  for (const request of requests) {
    using admission = await admit(modes[request.mode], request);
    const { earlier, fresh } = admission;
    const { name: own } = earlier ?? fresh;
    const key = earlier?.id ?? fresh?.key ?? own;
    if (tracks.some((it) => it.key === key))
      throw new BelayError('usage', `Two of these tracks are called "${own}", and are the same. Give each once.`);
    const name = tracks.some((it) => it.name === own) ? (request.track ?? own) : own;
    // The base is fixed now, so that checking out another branch while they start changes nothing.
    const base = earlier ? request.base : (await resolveBase(request.repo, request.base)).branch;
    tracks.push({ name, key, request: { ...request, base }, offset: earlier ? readLedger(earlier.ledger).bytes : 0 });
  }
  return tracks;
}

/** Narrates a campaign until it ends or, with `detach`, until it is queued or past its baseline. */
async function follow(id: string, track: CheckedTrack, options: BatchOptions, stop: AbortSignal): Promise<Campaign> {
  const files = findCampaign(id);
  let { offset } = track;
  for (;;) {
    if (stop.aborted) await stopCampaign(files);
    // The status is read before the rows, so that none is missed at the end.
    const campaign = readSummary(files);
    const { rows, bytes } = readLedger(files.ledger, offset);
    offset = bytes;
    for (const line of rows.flatMap((row) => describeRow(row) ?? [])) options.onProgress(track.name, line);
    const refusal = campaign.status === 'refused' && readState(files).refusal;
    if (refusal) throw new BelayError(refusal.code, refusal.message);
    if (campaign.status === 'gave_up') options.onGaveUp(campaign);
    const admitted = campaign.status === 'queued' || rows.some(({ type }) => type === 'turn_started');
    if (!isActive(campaign.status) || (options.detach && admitted)) return campaign;
    await delay(pollMs);
  }
}
