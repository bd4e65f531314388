import { GitPullRequestArrow, MessagesSquare } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import useSWR from 'swr';
import type { PullRequestNews } from '#shared/api/forge.ts';
import { awaitsReview } from '#shared/ledger/merges.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { plural } from '#shared/text.ts';
import { pullRequestWords } from '#shared/wording/forge.ts';
import { api } from '../api/client.ts';
import { reportFailure } from '../state/shell.ts';
import { Button } from '../ui/Button.tsx';
import { LinkButton } from '../ui/LinkButton.tsx';
import { ToneMark } from '../ui/marks.tsx';
import { Alert } from '../ui/states.tsx';
import { FeedbackDialog } from './FeedbackDialog.tsx';
import { PullRequestDialog } from './PullRequestDialog.tsx';

export function PullRequestButton({ state }: { state: CampaignState }): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button icon={GitPullRequestArrow} disabled={state.commits.length === 0} onClick={() => setAsking(true)}>
        {state.forge.pullRequest?.state === 'open' ? 'Update the pull request…' : 'Open a pull request…'}
      </Button>
      {asking && <PullRequestDialog id={state.start.id} onClose={() => setAsking(false)} />}
    </>
  );
}

/** How the campaign's pull request stands, if it has one. The forge is asked again when the window regains focus. */
export function PullRequestBar({ state }: { state: CampaignState }): ReactNode {
  const { start, status, head, forge } = state;
  const { id, repo } = start;
  const { pullRequest, shared, landed } = forge;
  const follows = !!pullRequest && pullRequest.state !== 'merged' && status !== 'discarded';
  const { data, error, isValidating, mutate } = useSWR<PullRequestNews, Error>(
    follows && ['pull request', id, pullRequest.number, shared, forge.sentBack.length],
    () => api.forge.news({ id }),
    { focusThrottleInterval: 15_000, keepPreviousData: true },
  );
  const [choosing, setChoosing] = useState(false);
  if (!pullRequest) return null;
  const unsent = data?.feedback.filter(({ sent }) => !sent) ?? [];
  const checks = unsent.filter(({ kind }) => kind === 'check').length;
  const counts = Object.entries({ comment: unsent.length - checks, 'failed check': checks });
  const waiting = counts.flatMap(([noun, count]) => (count > 0 ? plural(count, noun) : [])).join(', ');
  const lacksCommits = !landed && shared !== head.commit && pullRequest.state !== 'closed';
  return (
    <>
      <div className="flex min-h-7 items-center gap-2">
        <p className="flex min-w-0 flex-1 gap-2">
          <ToneMark tone={pullRequest.state === 'closed' || lacksCommits ? 'warning' : landed ? 'good' : 'plain'} />
          <span className="min-w-0">
            <LinkButton onClick={() => reportFailure(api.desktop.openLink({ url: pullRequest.url }))}>
              {pullRequestWords(pullRequest)}
            </LinkButton>
            {lacksCommits && ' It lacks the campaign’s latest commits.'}
          </span>
        </p>
        {follows && (
          <Button look="quiet" busy={isValidating} onClick={() => void mutate()}>
            Check again
          </Button>
        )}
        {follows && waiting && awaitsReview(state) && (
          <Button icon={MessagesSquare} onClick={() => setChoosing(true)}>
            {waiting}…
          </Button>
        )}
      </div>
      {follows && <Alert problem={error ?? (data?.obstacle ? { message: data.obstacle } : null)} />}
      {choosing && data && (
        <FeedbackDialog
          repo={repo}
          id={id}
          feedback={data.feedback}
          onStale={() => void mutate()}
          onClose={() => setChoosing(false)}
        />
      )}
    </>
  );
}
