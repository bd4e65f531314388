import { useState, type ReactNode } from 'react';
import { statusOfWork, unmergedCommits } from '#shared/ledger/merges.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { commitsUpTo, committedWork, tipThrough } from '#shared/policy/review.ts';
import { listSome, plural } from '#shared/text.ts';
import { carryEdits, defaultMergeMessage, failureWords, leftOutWords } from '#shared/wording/review.ts';
import { api } from '../api/client.ts';
import { GateOutput } from '../gates/Evidence.tsx';
import { useDraft } from '../state/drafts.ts';
import { Button } from '../ui/Button.tsx';
import { Modal } from '../ui/Modal.tsx';
import { Field } from '../ui/layout.tsx';
import { useAction } from '../ui/use-action.ts';
import { countHalfTyped } from './comments.ts';
import { Notice } from './MergeNotices.tsx';
import { TargetSelect } from './TargetSelect.tsx';
import { useMergePreview, type MergeTarget } from './store.ts';

interface MergeDraft {
  through?: string;
  squash?: boolean;
  /** As the person edited it, and the default that they started from. */
  message?: { text: string; from: string };
  override?: string;
}

export function MergeDialog({
  state,
  target: mergeTarget,
  unsent: saved,
  onClose,
}: {
  state: CampaignState;
  target: MergeTarget;
  /** How many saved comments have not been sent back. */
  unsent: number;
  onClose: () => void;
}): ReactNode {
  const { start, head } = state;
  const { into } = mergeTarget;
  // The dialog covers the review, so a commit that arrives while it is open has not been seen.
  const [shown] = useState(head.commit);
  const [{ open }] = state.lanes;
  const finished = statusOfWork(state).status === 'ready';
  const unmerged = committedWork(state).filter((it) =>
    unmergedCommits(state).some(({ commit }) => commit === it.commit),
  );
  const committed = unmerged.filter(({ commit }, index, all) => commit !== all[index + 1]?.commit);
  const draft = useDraft<MergeDraft>(`merge ${start.id}`, {});
  const edit = (changes: MergeDraft): void => draft.set({ ...draft.value, ...changes });
  const { squash = false, override = '' } = draft.value;
  const through = (committed.find(({ id }) => id === draft.value.through) ?? (finished ? undefined : committed.at(-1)))
    ?.id;
  const tip = tipThrough(state, through);
  const later = unmerged.filter((it) => !commitsUpTo(state, tip).some(({ commit }) => commit === it.commit));
  const action = useAction();
  const { data: preview, error, isValidating, mutate } = useMergePreview(state, { through, into });
  const proposed = defaultMergeMessage(state, tip, squash);
  const typed = draft.value.message;
  const message = typed ? carryEdits(typed.text, typed.from, proposed) : proposed;
  const needsReason = action.problem?.code === 'not_green' || !!preview?.failure || override !== '';
  const unsent = saved + countHalfTyped(start.id);
  const obstacle =
    error?.message ??
    preview?.obstacle ??
    (preview?.clean === false && `This conflicts in ${listSome(preview.conflicts)}.`);
  const merge = async (): Promise<void> => {
    await api.review.merge({
      id: start.id,
      into,
      shown,
      squash,
      through,
      message,
      override: override.trim() || undefined,
    });
    draft.discard();
  };
  const { problem } = action;
  return (
    <Modal
      title={`Merge into ${into ?? start.base}`}
      submit={override.trim() ? 'Merge anyway' : 'Merge'}
      action={{ ...action, problem }}
      disabled={!preview || !!obstacle || !message.trim()}
      onSubmit={merge}
      onClose={onClose}
    >
      {obstacle && (
        <Notice tone="bad" text={obstacle}>
          <Button aria-busy={isValidating} onClick={() => void mutate()}>
            Check again
          </Button>
        </Notice>
      )}
      {preview?.failure && !action.problem && <Notice tone="bad" text={failureWords(preview.into, preview.failure)} />}
      {unsent > 0 && (
        <Notice
          tone="warning"
          text={`You have ${plural(unsent, 'comment')} that the agent has not been sent. This merges the work as it is.`}
        />
      )}
      <Field label="Into">
        <TargetSelect target={mergeTarget} />
      </Field>
      <div className="flex gap-3">
        <Field label="What">
          <select
            value={through ?? ''}
            onChange={({ target }) => edit({ through: target.value || undefined })}
            className="control"
          >
            {finished && <option value="">{state.merge?.done ? 'The rest of the branch' : 'The whole branch'}</option>}
            {committed.map(({ kind, id, title }) => (
              <option key={id} value={id}>
                Through {kind} {id}: {title}
              </option>
            ))}
          </select>
        </Field>
        <Field label="How">
          <select
            value={squash ? 'squash' : 'merge'}
            onChange={({ target }) => edit({ squash: target.value === 'squash' || undefined })}
            className="control"
          >
            <option value="merge">A merge commit, keeping the branch’s</option>
            <option value="squash">Squashed into one commit</option>
          </select>
        </Field>
      </div>
      {later.length > 0 && (
        <Notice
          tone="open"
          text={`This leaves out ${listSome(later.map(({ kind, id, title }) => `${kind} ${id} “${title}”`))}. You can merge the rest later.`}
        />
      )}
      {action.busy && open?.type === 'gate_started' ? (
        <GateOutput key={open.output} id={start.id} name={open.output} />
      ) : (
        <Field label="Message">
          <textarea
            rows={needsReason ? 2 : 6}
            value={message}
            onChange={({ target }) => edit({ message: { text: target.value, from: proposed } })}
            className="control resize-none"
          />
        </Field>
      )}
      {needsReason && (
        <Field label="Why merge work that is not green?" hint="The ledger records your reason.">
          <input value={override} onChange={({ target }) => edit({ override: target.value })} className="control" />
        </Field>
      )}
      {typed && (
        <Button look="quiet" onClick={() => edit({ message: undefined })}>
          Reset the message
        </Button>
      )}
      {preview && preview.left_out.length > 0 && <Notice tone="warning" text={leftOutWords(preview)} />}
      {preview === undefined && !error && !action.busy && <Notice tone="working" text="Checking the merge…" />}
      {preview === null && !action.busy && <Notice tone="plain" text="There is nothing left to merge." />}
      {preview && !obstacle && !action.problem && (
        <Notice
          tone={preview.judged ? 'good' : action.busy ? 'working' : 'open'}
          text={
            preview.judged
              ? 'This exact result has already passed the gates.'
              : 'The gates run on the merged result first, in the sandbox.'
          }
        />
      )}
    </Modal>
  );
}
