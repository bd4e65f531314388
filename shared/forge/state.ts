import type { Row } from '../ledger/rows.ts';
import type { CampaignState } from '../ledger/state.ts';
import type { Campaign } from '../ledger/summary.ts';
import type { Destination, IssueLink, PullRequestLink } from './rows.ts';

export interface ForgeState {
  issue: IssueLink | null;
  destination: Destination | null;
  /** Every push that was begun. One that was cut off may still have arrived. */
  pushes: Pick<Row<'push_intended'>, 'commit' | 'over'>[];
  /** The last commit at which the forge's branch and the campaign agreed. */
  shared: string | null;
  pullRequest: PullRequestLink | null;
  /** The forge merged the campaign. The user's own base may not have it yet, or has it under other hashes. */
  landed: boolean;
  /** The keys of the comments and checks that have become tasks. */
  sentBack: string[];
}

export function noForge(): ForgeState {
  return { issue: null, destination: null, pushes: [], shared: null, pullRequest: null, landed: false, sentBack: [] };
}

export function foldForge(state: CampaignState, row: Row): void {
  const { forge } = state;
  switch (row.type) {
    case 'goal_set':
      forge.issue = row.issue ?? null;
      break;
    case 'tasks_added':
      forge.sentBack.push(...(row.feedback ?? []));
      // What comes of these tasks was not merged with the rest.
      forge.landed = false;
      break;
    case 'push_intended':
      if (row.over === null) forge.shared = null;
      // A push after a pull request has ended is for the next one.
      if (forge.pullRequest?.state !== 'open') forge.pullRequest = null;
      forge.destination = row.destination;
      forge.pushes.push({ commit: row.commit, over: row.over });
      break;
    case 'branch_shared':
      forge.shared = row.commit;
      break;
    case 'pull_request_seen':
      forge.pullRequest = { url: row.url, number: row.number, state: row.state };
      forge.landed = row.landed;
      if (!row.landed || state.status === 'discarded') break;
      state.status = 'merged';
      state.signal = null;
      break;
    default:
  }
}

export function hasOpenPullRequest({ pull_request, status }: Campaign): boolean {
  return pull_request?.state === 'open' && status !== 'discarded';
}
