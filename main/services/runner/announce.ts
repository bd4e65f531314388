import { writeFileSync as writeAtomically } from 'atomically';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { readJson } from '#main/system/files/json.ts';
import { tryLease } from '#main/system/files/lease.ts';
import { projectSpellings } from '#main/system/secrets/granted.ts';
import { redactData } from '#main/system/secrets/redact.ts';
import { loadUserConfig } from '#main/system/settings/load.ts';
import { campaignFiles } from '#main/system/store/campaign-files.ts';
import { listCampaigns, readSummary } from '#main/system/store/campaigns.ts';
import { readLedger } from '#main/system/store/ledger-reader.ts';
import { messageOf, toProblem } from '#shared/errors.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { webhookOf, type Webhook } from '#shared/schemas/night.ts';
import { projectKind } from '../project/kind.ts';
import { deliver, messageFor } from './webhook.ts';

// A runner that is killed tells nobody. The next process that notices does it instead, once for each death.

/** `run` is the row with which the dead runner took the campaign up. */
const markSchema = z.object({ run: z.number(), delivered: z.boolean(), at: z.number() });

// Somebody may be waiting for `belay status`, so a webhook that is down gets little time, and is not tried again at once.
const timeoutMs = 3000;
const retryMs = 10 * 60_000;

/** Resolves with a warning for each message that did not arrive. It never rejects. */
export async function announceInterrupted(signal: AbortSignal): Promise<string[]> {
  const webhook = currentWebhook();
  if (!webhook) return [];
  const dead = listCampaigns().campaigns.filter(
    ({ status, repo }) => status === 'interrupted' && !projectKind(repo).demo,
  );
  const failures = await Promise.all(
    dead.map((campaign) =>
      announce(campaign, webhook, signal).catch(
        (error: unknown) => `${campaign.id} could not be announced: ${messageOf(error)}`,
      ),
    ),
  );
  return [...new Set(failures.flatMap((failure) => failure ?? []))];
}

function currentWebhook(): Webhook | null {
  try {
    return webhookOf(loadUserConfig().night ?? {});
  } catch (error) {
    // Whatever needs the settings says what is wrong with them.
    if (toProblem(error).code === 'bug') console.error(error);
    return null;
  }
}

async function announce({ ledger, repo }: Campaign, webhook: Webhook, signal: AbortSignal): Promise<string | null> {
  const files = campaignFiles(dirname(ledger));
  using lease = tryLease(join(files.folder, 'announcing'));
  if (!lease) return null;
  const run = readLedger(ledger).rows.findLast(({ type }) => ['started', 'resumed', 'queued'].includes(type))?.seq;
  const path = join(files.folder, 'announced.json');
  const mark = readJson(path, markSchema);
  if (mark && mark.run === run && (mark.delivered || Date.now() - mark.at < retryMs)) return null;
  // Read last, since it may have been resumed meanwhile.
  const campaign = readSummary(files);
  const message = campaign.status === 'interrupted' && messageFor(redactData(campaign, projectSpellings(repo)));
  if (!message) return null;
  const failure = await deliver(webhook, message, { signal, timeoutMs, waitsMs: [] });
  if (!signal.aborted)
    writeAtomically(path, JSON.stringify({ run, delivered: !failure, at: Date.now() }), { mode: 0o600 });
  return failure;
}
