import { GitMerge, Reply, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { MergePreview } from '#shared/api/review.ts';
import { hasOpenPullRequest } from '#shared/forge/state.ts';
import { awaitsReview, isClosed, landedMerge } from '#shared/ledger/merges.ts';
import { baseOf, isActive, type CampaignState } from '#shared/ledger/state.ts';
import { mergeFailure, overriddenFailure } from '#shared/policy/review.ts';
import { listSome, plural, shortHash } from '#shared/text.ts';
import { leftOutWords, notMergedWords, recoveryWords } from '#shared/wording/review.ts';
import { api } from '../api/client.ts';
import { PullRequestBar, PullRequestButton } from '../forge/PullRequestBar.tsx';
import type { LiveCampaign } from '../state/live-campaign.ts';
import { watchForLeaving } from '../state/address.ts';
import { selectCampaign } from '../state/selection.ts';
import { Button } from '../ui/Button.tsx';
import { ToneMark, type Tone } from '../ui/marks.tsx';
import { Alert, Sentence } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { useFinishedComments } from './comments.ts';
import { MergeDialog } from './MergeDialog.tsx';
import { FailedResult, Notice } from './MergeNotices.tsx';
import type { Notes } from './notes.ts';
import { TargetSelect } from './TargetSelect.tsx';
import { useMergePreview, useMergeTarget } from './store.ts';

function mergeStatusLine(
  { state, summary }: LiveCampaign,
  base: string | undefined,
  preview: MergePreview | null | undefined,
  error: Error | undefined,
): [Tone, string] {
  const { status } = summary;
  if (state.forge.landed) return ['good', `Merged on the forge. Pull \`${summary.base}\` to get it.`];
  const it = summary.unmerged ? 'The rest' : 'It';
  if (status === 'discarded') return ['plain', `This campaign was discarded. ${recoveryWords(summary)}`];
  if (isClosed(state)) return [overriddenFailure(state) ? 'warning' : 'good', mergedWords(state)];
  if (status === 'running') return ['working', 'The campaign is still running. These are its commits so far.'];
  if (status === 'queued') return ['plain', 'The campaign is queued to go on. These are its commits so far.'];
  if (base === undefined) return ['warning', `\`${summary.base}\` no longer exists. Choose a branch to merge into.`];
  if (error) return ['warning', `${it} could not be checked against \`${base}\`.`];
  if (!preview) return ['working', `Checking against \`${base}\`…`];
  if (preview.conflicts.length > 0) return ['bad', `Conflicts with \`${base}\` in ${listSome(preview.conflicts, 4)}.`];
  if (preview.obstacle) return ['warning', preview.obstacle];
  if (preview.failure) return ['bad', `${it} is not green once merged with \`${base}\`.`];
  const merges = summary.unmerged ? 'The rest merges' : 'Merges';
  return ['good', `${merges} cleanly into \`${base}\`${preview.base_moved ? ', which has moved since' : ''}.`];
}

function mergedWords(state: CampaignState): string {
  const landed = landedMerge(state);
  const what = isClosed(state) ? 'Merged' : 'Part of it was merged';
  const though = overriddenFailure(state) ? ', though it was not green' : '';
  return `${what} into \`${baseOf(state)}\`${landed ? ` as \`${shortHash(landed.commit)}\`` : ''}${though}. Pushing is up to you.`;
}

/** Whether the branch merges into the base as that is now, and what can be done about it. */
export function MergeBar({
  campaign,
  notes,
  fetched,
}: {
  campaign: LiveCampaign;
  notes: Notes;
  fetched: boolean;
}): ReactNode {
  const { state, summary } = campaign;
  const { id, repo, status } = summary;
  const target = useMergeTarget(state, !fetched);
  const { into } = target;
  const { data: preview, error } = useMergePreview(state, { into, wait: !fetched });
  const [merging, setMerging] = useState(false);
  const action = useAction();
  const [tone, text] = mergeStatusLine(campaign, into, preview, error);
  const returnToAgent = (work: Promise<void>): void => {
    const stayed = watchForLeaving();
    action.run(() => work.then(() => stayed() && selectCampaign(repo, id)));
  };
  const open = awaitsReview(state, status);
  const comments = useFinishedComments(id, notes.comments);
  const overridden = overriddenFailure(state);
  const failure = (open && preview?.failure ? mergeFailure(state, preview.failure.tree) : undefined) ?? overridden;
  const leftOut = landedMerge(state) && status !== 'discarded' ? notMergedWords(summary) : '';
  return (
    <div className="space-y-2 border-b px-5 py-2">
      <div className="flex min-h-7 flex-wrap items-center gap-2">
        <p role="status" className="flex min-w-48 flex-1 gap-2">
          <ToneMark tone={tone} />
          <span className="min-w-0 wrap-anywhere">
            <Sentence
              text={open && target.base === 'renamed' ? `\`${summary.base}\` has been renamed. ${text}` : text}
            />
          </span>
        </p>
        {open && target.base !== 'there' && (
          <div className="w-44 shrink-0">
            <TargetSelect target={target} />
          </div>
        )}
        {open && comments.length > 0 && (
          <Button icon={Reply} busy={action.busy} onClick={() => returnToAgent(api.review.sendBack({ id, comments }))}>
            Send back {plural(comments.length, 'comment')}
          </Button>
        )}
        {open && !!preview?.conflicts.length && (
          <Button look="primary" busy={action.busy} onClick={() => returnToAgent(api.review.resolve({ id, into }))}>
            Resolve with the agent
          </Button>
        )}
        {failure?.verdict === 'fail' && (
          <Button look="primary" busy={action.busy} onClick={() => returnToAgent(api.review.repair({ id, into }))}>
            Have the agent mend it
          </Button>
        )}
        {open && (!summary.unmerged || hasOpenPullRequest(summary)) && <PullRequestButton state={state} />}
        {open && (
          <Button
            look={preview?.conflicts.length || failure ? 'plain' : 'primary'}
            icon={GitMerge}
            disabled={into === undefined}
            onClick={() => setMerging(true)}
          >
            {summary.unmerged ? 'Merge the rest…' : 'Merge…'}
          </Button>
        )}
        {state.merge?.done && !isActive(status) && status !== 'discarded' && (
          <Button icon={Undo2} busy={action.busy} onClick={() => action.run(() => api.review.undo({ id }))}>
            {state.merge.earlier ? 'Undo the last merge' : 'Undo the merge'}
          </Button>
        )}
      </div>
      {failure && <FailedResult id={id} receipt={failure} />}
      {status === 'merged' && summary.override && (
        <Notice tone="plain" text={`Your reason for merging: “${summary.override}”`} />
      )}
      {leftOut && <Notice tone="open" text={summary.unmerged ? `${mergedWords(state)} ${leftOut}` : leftOut} />}
      {open && preview && preview.left_out.length > 0 && <Notice tone="warning" text={leftOutWords(preview)} />}
      <PullRequestBar state={state} />
      <Alert problem={action.problem ?? error} />
      {merging && (
        <MergeDialog state={state} target={target} unsent={comments.length} onClose={() => setMerging(false)} />
      )}
    </div>
  );
}
