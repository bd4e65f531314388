import type { ReactNode } from 'react';
import type { Anchor, ChangedFile } from '#shared/api/review.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { shortHash } from '#shared/text.ts';
import { linesOf } from '#shared/wording/review.ts';
import { useDraft } from '../state/drafts.ts';
import { Section } from '../ui/layout.tsx';
import { LinkButton } from '../ui/LinkButton.tsx';
import { CommentCard } from './CommentCard.tsx';
import { textKey, type Remark } from './comments.ts';
import type { Notes } from './notes.ts';

interface Props {
  state: CampaignState;
  notes: Notes;
  remarks: Remark[];
  onShow: (file: ChangedFile, anchor: Anchor) => void;
  onLeave: () => void;
}

function Excerpt({ comment }: Pick<Remark, 'comment'>): ReactNode {
  const { value } = useDraft(textKey(comment.id), '');
  return (
    <span className="min-w-0 flex-1 truncate text-soft">
      {'text' in comment ? comment.text : `Not added yet${value && `: ${value}`}`}
    </span>
  );
}

/** Every unsent comment: a link to one that is in the diff below, and the whole of one that is not. */
export function CommentList({ remarks, onShow, ...card }: Props): ReactNode {
  if (remarks.length === 0) return null;
  return (
    <div className="px-4 pb-4 font-sans text-[13px] leading-5">
      <Section title="Your comments">
        <ul className="space-y-1">
          {remarks.map((remark) => {
            const { comment, here } = remark;
            return here ? (
              <li key={comment.id} className="flex gap-2">
                <LinkButton onClick={() => onShow(here.file, here.anchor)}>
                  <code>{here.file.path}</code>, {linesOf(here.anchor)}
                </LinkButton>
                <Excerpt comment={comment} />
              </li>
            ) : (
              <li key={comment.id}>
                <p className="wrap-anywhere">
                  <code>{comment.path}</code>
                  {comment.commit && ` at ${shortHash(comment.commit)}`}{' '}
                  <span className="text-soft">· These lines are not in this diff.</span>
                </p>
                <pre className="mx-2 line-clamp-6 text-xs wrap-anywhere whitespace-pre-wrap text-soft">
                  {comment.code}
                </pre>
                <CommentCard {...card} remark={remark} />
              </li>
            );
          })}
        </ul>
      </Section>
    </div>
  );
}
