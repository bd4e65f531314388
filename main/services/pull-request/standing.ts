import { rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAncestor } from '#main/system/git/refs.ts';
import { stoppedFlag, type CampaignFiles } from '#main/system/store/campaign-files.ts';
import { readState } from '#main/system/store/campaigns.ts';
import { Ledger } from '#main/system/store/ledger.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { tryHandCommits } from '../branch/hand-commits.ts';
import { keepUncommitted } from '../delivery/uncommitted.ts';
import type { PullRequest } from '../forge/forge.ts';
import { webLink } from '../forge/untrusted.ts';
import { sessionFor } from './link.ts';

const recentMs = 60_000;
const patienceMs = 5000;

/** Writes down how the pull request stands, if that is news. */
export async function recordStanding(ledger: Ledger, found: PullRequest): Promise<void> {
  const { state, files } = ledger;
  const known = state.forge.pullRequest;
  if (known?.number === found.number && known.state === found.state) return;
  // Commits that never reached the pull request were not merged with it, and must not be put away as if they had been.
  const landed = found.state === 'merged' && (await heldEverything(ledger, found));
  if (landed && state.status !== 'ready' && state.status !== 'merged') await keepUncommitted(state, files);
  ledger.append({
    type: 'pull_request_seen',
    url: webLink(found.url),
    number: found.number,
    state: found.state,
    landed,
  });
  if (landed) rmSync(stoppedFlag(state.start.repo, state.start.name), { force: true });
}

async function heldEverything(ledger: Ledger, { commit }: PullRequest): Promise<boolean> {
  const isWhole = (await tryHandCommits(ledger)) === null;
  const { start, head, forge } = ledger.state;
  return (
    isWhole && (head.commit === commit || head.commit === forge.shared || isAncestor(start.repo, head.commit, commit))
  );
}

const awaitsForge = ({ forge, status }: CampaignState): boolean =>
  !!forge.pullRequest && forge.pullRequest.state !== 'merged' && status !== 'discarded';

/** For a reader. It asks the forge one question, and takes the campaign's lease only to record news. */
export async function refreshStanding(files: CampaignFiles, unlessRecent: boolean, stop: AbortSignal): Promise<void> {
  const state = readState(files);
  const { destination, pullRequest } = state.forge;
  if (!destination || !pullRequest || !awaitsForge(state)) return;
  const asked = join(files.folder, 'forge-asked');
  if (unlessRecent && Date.now() - (statSync(asked, { throwIfNoEntry: false })?.mtimeMs ?? 0) < recentMs) return;
  writeFileSync(asked, '');
  const { forge } = await sessionFor(destination, AbortSignal.any([stop, AbortSignal.timeout(patienceMs)]));
  const found = await forge.pullRequest(destination.repo, pullRequest.number);
  if (found.state === pullRequest.state) return;
  using ledger = await Ledger.open(files, 0);
  if (ledger?.state.forge.pullRequest?.number === found.number) await recordStanding(ledger, found);
}
