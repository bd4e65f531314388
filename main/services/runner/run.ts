import { projectSpellings } from '#main/system/secrets/granted.ts';
import { redactData } from '#main/system/secrets/redact.ts';
import type { RunRequest } from '#shared/api/run-request.ts';
import { BelayError } from '#shared/errors.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { defaultParallel, webhookOf, type Night } from '#shared/schemas/night.ts';
import { projectSettings } from '../project/open.ts';
import { announceInterrupted } from './announce.ts';
import { keepAwake } from './awake.ts';
import type { RunObserver } from './observer.ts';
import { stopOnSignals } from './signals.ts';
import { showToast } from './toast.ts';
import { deliver, messageFor } from './webhook.ts';
import { admitAndWork } from './work.ts';

/** The runner: one campaign, from its start or resumption until it needs a person. */
export async function runCampaign(request: RunRequest, observer: RunObserver): Promise<Campaign> {
  using stopper = stopOnSignals();
  const night = followNightSettings(request.repo);
  const warn = (text: string): void => observer.onWarning?.(text);
  using _awake = night().keep_awake === false ? null : keepAwake(process.platform, warn);
  const ledger = await admitAndWork({ request, observer, stopper }, () => night().parallel ?? defaultParallel);
  const { state } = ledger;
  const campaign = ledger.summary();

  // Every lease has been let go by now, so a slow server holds up neither the queue nor a review.
  if (request.toast) await showToast(campaign);
  const webhook = webhookOf(night());
  const message = messageFor(webhook ? redactData(campaign, projectSpellings(request.repo)) : campaign);
  const failure = webhook && message && (await deliver(webhook, message, { signal: stopper.signal }));
  if (failure) warn(failure);
  for (const warning of await announceInterrupted(stopper.signal)) warn(warning);
  if (state.refusal) throw new BelayError(state.refusal.code, state.refusal);
  return campaign;
}

/** The settings as they are now, so that a change reaches runners that are already waiting or working. */
function followNightSettings(repo: string): () => Night {
  let night = projectSettings(repo).user.night;
  return () => {
    try {
      ({ night } = projectSettings(repo).user);
    } catch {
      // A settings file that is being edited must not end the night.
    }
    return night ?? {};
  };
}
