import { workspaceAt } from '#main/runtime/workspace/layout.ts';
import { claimant } from '#main/runtime/workspace/pool.ts';
import { projectSpellings } from '#main/system/secrets/granted.ts';
import { rowRedactor } from '#main/system/secrets/rows.ts';
import { cancelJobsIn } from '#main/system/slurm/spool.ts';
import type { CampaignFiles } from '#main/system/store/campaign-files.ts';
import { leaveRequest } from '#main/system/store/inbox.ts';
import { Ledger } from '#main/system/store/ledger.ts';
import { BelayError } from '#shared/errors.ts';
import { campaignSubject, isActive, type CampaignState } from '#shared/ledger/state.ts';
import { statusWords } from '#shared/wording/campaign.ts';

// What a person can ask of a campaign: through its inbox while a runner holds the lease, and directly otherwise.

const stopTimeoutMs = 60_000;
/** After this, a hint is left in the inbox for the next runner. */
const hintTimeoutMs = 30_000;

export async function openIdle(files: CampaignFiles, waitMs = 3000): Promise<Ledger> {
  const ledger = await Ledger.open(files, waitMs);
  if (!ledger)
    throw new BelayError(
      'wrong_state',
      'This campaign is running, queued or being merged. Wait for it, or stop it first.',
    );
  return redacting(ledger);
}

function redacting(ledger: Ledger): Ledger {
  ledger.redact = rowRedactor(projectSpellings(ledger.state.start.repo));
  return ledger;
}

/** Resolves once the runner has gone. Stopping a campaign that is not running changes nothing. */
export async function stopCampaign(files: CampaignFiles): Promise<void> {
  for (let waited = 0; waited < stopTimeoutMs; waited += 1000) {
    // Asked again each time round, since a runner that is still starting drops what it finds in its inbox.
    using _request = leaveRequest(files.inbox, { kind: 'stop' });
    using ledger = await Ledger.open(files, 1000);
    if (ledger) await cancelJobs(ledger.state);
    if (ledger && isActive(ledger.state.status)) recordStop(ledger);
    if (ledger) return;
  }
  throw new BelayError(
    'wrong_state',
    `The runner has not stopped after ${stopTimeoutMs / 1000} s. If you end its process, the campaign can still be resumed.`,
  );
}

/** Cancels the Slurm jobs that a killed runner left. */
export async function cancelJobs({ start, lanes }: CampaignState): Promise<void> {
  const workspaces = lanes.flatMap(({ workspace }) => (workspace ? workspaceAt(start.repo, workspace) : []));
  await Promise.all(workspaces.filter((it) => claimant(it) === start.id).map(({ jobs }) => cancelJobsIn(jobs)));
}

/** For a campaign that is not at work, whose workspace therefore stays as it was. */
export function recordStop(ledger: Ledger): void {
  const {
    lanes: [{ settled }],
  } = ledger.state;
  ledger.append({ type: 'ended', status: 'stopped', signal: null, reason: 'You stopped it.', report: null, settled });
}

export async function sendHint(files: CampaignFiles, text: string): Promise<void> {
  const request = leaveRequest(files.inbox, { kind: 'hint', text });
  // Whoever holds the lease may let go of it without looking in the inbox again, as a runner does at its end.
  for (let waited = 0; waited < hintTimeoutMs && request.isWaiting(); waited += 100) {
    using ledger = await Ledger.open(files, 100);
    if (!ledger || !request.isWaiting()) continue;
    request[Symbol.dispose]();
    redacting(ledger).append({ type: 'hint', text });
  }
}

/** Passes the human gate that the campaign waits at. The caller then starts a runner. */
export function approve(ledger: Ledger): void {
  const { status, waitingAt, head, start } = ledger.state;
  if (status !== 'waiting' || !waitingAt) {
    throw new BelayError(
      'wrong_state',
      `${start.id} is not waiting for approval: its status is "${statusWords[status].toLowerCase()}".`,
    );
  }
  ledger.append({
    type: 'receipt',
    subject: campaignSubject,
    gate: waitingAt,
    command: null,
    tree: head.tree,
    exit_code: null,
    verdict: 'pass',
    recorded_at: new Date().toISOString(),
    output_sha256: null,
    sandbox: null,
    reason: 'A person approved it.',
    output: null,
    tail: '',
    duration_ms: 0,
    tests: null,
    facts: {},
  });
}
