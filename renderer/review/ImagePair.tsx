import { MessagesSquare, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Comment } from '#shared/api/review.ts';
import { limits } from '#shared/limits.ts';
import { Button } from '../ui/Button.tsx';

export type Draft = Omit<Comment, 'text'>;

export const linesOf = ({ start, end }: Draft): string =>
  start === end ? `line ${start}` : `lines ${start} to ${end}`;

const frame = 'card m-2 max-w-2xl p-2.5 font-sans text-[13px] leading-5 text-ink';

interface FormProps {
  draft: Draft;
  onSave: (text: string) => void;
  onAsk: () => void;
  onCancel: () => void;
}

export function CommentForm({ draft, onSave, onAsk, onCancel }: FormProps): ReactNode {
  const [text, setText] = useState('');
  return (
    <div className={`${frame} space-y-2`}>
      <textarea
        autoFocus
        aria-label={`Comment on ${linesOf(draft)}`}
        placeholder={`What should change on ${linesOf(draft)}? Each comment becomes a task.`}
        rows={2}
        maxLength={limits.hintChars}
        value={text}
        className="control resize-none"
        onChange={({ target }) => setText(target.value)}
        onKeyDown={({ key, ctrlKey, metaKey }) => {
          if (key === 'Escape') onCancel();
          if (key === 'Enter' && (ctrlKey || metaKey) && text.trim()) onSave(text);
        }}
      />
      <div className="flex flex-wrap gap-2">
        <Button look="primary" disabled={!text.trim()} onClick={() => onSave(text)}>
          Add comment
        </Button>
        <Button icon={MessagesSquare} onClick={onAsk}>
          Ask copilot
        </Button>
        <Button look="quiet" onClick={onCancel}>
          Cancel
        </Button>
      </div>
    </div>
  );
}

export function SavedComment({ comment, onDelete }: { comment: Comment; onDelete: () => void }): ReactNode {
  return (
    <div className={`${frame} flex gap-2`}>
      <p className="min-w-0 flex-1 wrap-anywhere whitespace-pre-wrap">
        <span className="block text-xs text-soft">You, on {linesOf(comment)}</span>
        {comment.text}
      </p>
      <Button look="quiet" icon={Trash2} aria-label="Delete the comment" onClick={onDelete} />
    </div>
  );
}

export function ImagePair({
  path,
  before,
  after,
}: {
  path: string;
  before: string | null;
  after: string | null;
}): ReactNode {
  return (
    <div className="flex gap-4 p-3 font-sans">
      {Object.entries({ Before: before, After: after }).map(
        ([label, source]) =>
          source && (
            <figure key={label} className="min-w-0">
              <figcaption className="heading pb-1">{label}</figcaption>
              <img
                src={source}
                alt={`${path}, ${label.toLowerCase()}`}
                className="h-40 max-w-full rounded border bg-side object-contain"
              />
            </figure>
          ),
      )}
    </div>
  );
}
