import { MessagesSquare, Pencil, Trash2 } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import type { Anchor, Comment } from '#shared/api/review.ts';
import { isClosed } from '#shared/ledger/merges.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { closedWords, linesOf } from '#shared/wording/review.ts';
import { startConversation } from '../state/conversations.ts';
import { useDraft } from '../state/drafts.ts';
import { reportFailure } from '../state/shell.ts';
import { Button } from '../ui/Button.tsx';
import { Alert } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { closeComment, openComment, takeFocus, textKey, type OpenComment, type Remark } from './comments.ts';
import type { Notes } from './notes.ts';

const frame = 'card m-2 max-w-2xl p-2.5 font-sans text-[13px] leading-5 text-ink';

interface Props {
  state: CampaignState;
  notes: Notes;
  /** The focus has to go somewhere when the card goes, or the review's keys would start from the top of the page. */
  onLeave: () => void;
}

function CommentForm({ state, notes, onLeave, comment, at }: Props & { comment: OpenComment; at: Anchor }): ReactNode {
  const { id, repo } = state.start;
  const { value: text, set } = useDraft(textKey(comment.id), '');
  const action = useAction();
  const form = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // The viewer gives the form its place a frame after it is made.
    const timer = requestAnimationFrame(
      () => takeFocus(comment.id) && form.current?.querySelector<HTMLElement>('textarea, button')?.focus(),
    );
    return () => cancelAnimationFrame(timer);
  }, [comment.id]);
  const closed = isClosed(state);
  const typed = text.trim() !== '';
  const editing = notes.comments.some((it) => it.id === comment.id);
  const close = (): void => {
    closeComment(id, comment.id);
    onLeave();
  };
  const save = (): void =>
    action.run(() => notes.change({ kind: 'comment', comment: { ...comment, text } }).then(close));
  const ask = (): void =>
    reportFailure(
      startConversation(repo, { campaign: id, selection: { path: at.path, lines: linesOf(at), code: at.code } }),
    );
  return (
    <div
      ref={form}
      data-comment-form
      className={`${frame} space-y-2`}
      onKeyDown={({ key, ctrlKey, metaKey, nativeEvent }) => {
        if (key === 'Escape' && !nativeEvent.isComposing) (typed ? onLeave : close)();
        if (key === 'Enter' && (ctrlKey || metaKey) && typed && !closed) save();
      }}
    >
      {closed && <p className="text-soft">{closedWords(state)}</p>}
      {(!closed || typed) && (
        <textarea
          aria-label={`Comment on ${linesOf(at)}`}
          placeholder={`What should change on ${linesOf(at)}? Each comment becomes a task.`}
          rows={2}
          maxLength={limits.hintChars}
          readOnly={closed}
          value={text}
          className="control resize-none"
          onChange={({ target }) => set(target.value)}
        />
      )}
      <Alert problem={action.problem} />
      <div className="flex flex-wrap gap-2">
        {!closed && (
          <Button look="primary" disabled={!typed} busy={action.busy} onClick={save}>
            {editing && !action.busy ? 'Save comment' : 'Add comment'}
          </Button>
        )}
        <Button icon={MessagesSquare} onClick={ask}>
          Ask copilot
        </Button>
        <Button look="quiet" onClick={close}>
          {typed && !editing ? 'Discard' : 'Cancel'}
        </Button>
      </div>
    </div>
  );
}

function SavedComment({ state, notes, onLeave, comment, at }: Props & { comment: Comment; at: Anchor }): ReactNode {
  const remove = (): void => {
    reportFailure(notes.change({ kind: 'delete_comments', ids: [comment.id] }));
    onLeave();
  };
  return (
    <div className={`${frame} flex gap-1`}>
      <p className="min-w-0 flex-1 wrap-anywhere whitespace-pre-wrap">
        <span className="block text-xs text-soft">You, on {linesOf(at)}</span>
        {comment.text}
      </p>
      {!isClosed(state) && (
        <Button
          look="quiet"
          icon={Pencil}
          aria-label="Edit the comment"
          onClick={() => openComment(state.start.id, comment)}
        />
      )}
      <Button look="quiet" icon={Trash2} aria-label="Delete the comment" onClick={remove} />
    </div>
  );
}

/** A comment that has been saved, or the form of one that has not. */
export function CommentCard({ remark: { comment, here }, ...props }: Props & { remark: Remark }): ReactNode {
  const at = here?.anchor ?? comment;
  return 'text' in comment ? (
    <SavedComment {...props} comment={comment} at={at} />
  ) : (
    <CommentForm key={comment.id} {...props} comment={comment} at={at} />
  );
}
