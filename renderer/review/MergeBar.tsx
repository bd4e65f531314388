import { GitMerge, Reply, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { MergePreview } from '#shared/api/review.ts';
import { needsAttention } from '#shared/ledger/state.ts';
import { listSome, plural, shortHash } from '#shared/text.ts';
import { leftOutWords } from '#shared/wording/review.ts';
import { api } from '../api/client.ts';
import { PullRequestBar, PullRequestButton } from '../forge/PullRequestBar.tsx';
import type { LiveCampaign } from '../state/live-campaign.ts';
import { selectCampaign } from '../state/selection.ts';
import { Button } from '../ui/Button.tsx';
import { ToneMark, type Tone } from '../ui/marks.tsx';
import { Alert, Sentence } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { MergeDialog } from './MergeDialog.tsx';
import { TargetSelect } from './TargetSelect.tsx';
import { useMergePreview, useMergeTarget, type Notes } from './store.ts';

function mergeStatusLine(
  { state: { merge, forge }, summary }: LiveCampaign,
  base: string | undefined,
  preview: MergePreview | null | undefined,
  error: Error | undefined,
): [Tone, string] {
  const { status } = summary;
  if (forge.landed && !merge) return ['good', `Merged on the forge. Pull \`${summary.base}\` to get it.`];
  if (status === 'merged')
    return [
      'good',
      `Merged into \`${summary.base}\`${merge ? ` as \`${shortHash(merge.intent.commit)}\`` : ''}. Pushing is up to you.`,
    ];
  if (status === 'discarded') return ['plain', 'This campaign was discarded.'];
  if (status === 'running') return ['working', 'The campaign is still running. These are its commits so far.'];
  if (status === 'queued') return ['plain', 'The campaign is queued to go on. These are its commits so far.'];
  if (base === undefined) return ['warning', `\`${summary.base}\` no longer exists. Choose a branch to merge into.`];
  if (error) return ['warning', `It could not be checked against \`${base}\`.`];
  if (!preview) return ['working', `Checking against \`${base}\`…`];
  if (preview.conflicts.length > 0) return ['bad', `Conflicts with \`${base}\` in ${listSome(preview.conflicts, 4)}.`];
  if (preview.obstacle) return ['warning', preview.obstacle];
  return ['good', `Merges cleanly into \`${base}\`${preview.base_moved ? ', which has moved since' : ''}.`];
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
  const returnToAgent = (work: Promise<void>): void => action.run(() => work.then(() => selectCampaign(repo, id)));
  const open = needsAttention(status);
  return (
    <div className="space-y-2 border-b px-5 py-2">
      <div className="flex min-h-7 items-center gap-2">
        <p role="status" className="flex min-w-0 flex-1 gap-2">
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
        {open && notes.comments.length > 0 && (
          <Button
            icon={Reply}
            busy={action.busy}
            onClick={() => returnToAgent(api.review.sendBack({ id, comments: notes.comments }))}
          >
            Send back {plural(notes.comments.length, 'comment')}
          </Button>
        )}
        {open && !!preview?.conflicts.length && (
          <Button look="primary" busy={action.busy} onClick={() => returnToAgent(api.review.resolve({ id, into }))}>
            Resolve with the agent
          </Button>
        )}
        {open && <PullRequestButton state={state} />}
        {open && (
          <Button
            look={preview?.conflicts.length ? 'plain' : 'primary'}
            icon={GitMerge}
            disabled={into === undefined}
            onClick={() => setMerging(true)}
          >
            Merge…
          </Button>
        )}
        {status === 'merged' && state.merge && (
          <Button icon={Undo2} busy={action.busy} onClick={() => action.run(() => api.review.undo({ id }))}>
            Undo the merge
          </Button>
        )}
      </div>
      {open && preview && preview.left_out.length > 0 && (
        <p className="flex gap-2">
          <ToneMark tone="warning" />
          <span className="min-w-0 wrap-anywhere">{leftOutWords(preview)}</span>
        </p>
      )}
      <PullRequestBar state={state} />
      <Alert problem={action.problem ?? error} />
      {merging && <MergeDialog state={state} target={target} onClose={() => setMerging(false)} />}
    </div>
  );
}
