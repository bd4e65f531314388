import { useMemo } from 'react';
import useSWRImmutable from 'swr/immutable';
import type { Anchor, ChangedFile, Comment } from '#shared/api/review.ts';
import { api } from '../api/client.ts';
import { discardDraft, readDraft, useDraft, writeDraft } from '../state/drafts.ts';
import type { Range } from './store.ts';

/** A comment that is being written, or edited. Its text is a draft of its own, so that typing redraws only the form. */
export type OpenComment = Omit<Comment, 'text'>;

export const textKey = (comment: string): string => `comment ${comment}`;
const listKey = (campaign: string): string => `open comments ${campaign}`;
const none: OpenComment[] = [];
const readOpen = (campaign: string): OpenComment[] => readDraft<OpenComment[]>(listKey(campaign)) ?? none;
const hasText = ({ id }: OpenComment): boolean => !!readDraft<string>(textKey(id))?.trim();

export const countHalfTyped = (campaign: string): number => readOpen(campaign).filter(hasText).length;

/** The saved comments that are not being edited. */
export function useFinishedComments(campaign: string, saved: Comment[] | undefined): Comment[] {
  const { value: open } = useDraft(listKey(campaign), none);
  return useMemo(() => saved?.filter(({ id }) => !open.some((it) => it.id === id)) ?? [], [saved, open]);
}

let toFocus: string | null = null;

/** True once, for the form that was just opened. One that only scrolls back into view must not take the focus. */
export function takeFocus(id: string): boolean {
  if (toFocus !== id) return false;
  toFocus = null;
  return true;
}

/** Forms that have text stay open beside the new one. */
export function openComment(campaign: string, { text, ...comment }: OpenComment & { text?: string }): void {
  toFocus = comment.id;
  if (text) writeDraft(textKey(comment.id), text);
  writeDraft(listKey(campaign), [...readOpen(campaign).filter((it) => it.id !== comment.id && hasText(it)), comment]);
}

export function closeComment(campaign: string, id: string): void {
  const others = readOpen(campaign).filter((it) => it.id !== id);
  if (others.length > 0) writeDraft(listKey(campaign), others);
  else discardDraft(listKey(campaign));
  discardDraft(textKey(id));
}

/** A saved or an open comment, and where it lies in the diff that is shown. */
export interface Remark {
  comment: Comment | OpenComment;
  /** Null if its lines are not in this diff. */
  here: { file: ChangedFile; anchor: Anchor } | null;
}

/** Leaves out those whose place is not known yet. `files` may be only the first of the diff, until it is `complete`. */
export function useRemarks(
  { id, from, to }: Range,
  saved: Comment[] | undefined,
  files: ChangedFile[] | undefined,
  complete: boolean,
): Remark[] {
  const { value: open } = useDraft(listKey(id), none);
  const finished = useFinishedComments(id, saved);
  const comments = useMemo(() => [...finished, ...open], [finished, open]);
  const elsewhere = comments.filter(({ commit, side }) => commit && commit !== (side === 'additions' ? to : from));
  const { data: followed, error } = useSWRImmutable<Map<string, Anchor | null>, Error>(
    files && elsewhere.length > 0 && ['follow comments', id, from, to, elsewhere.map((it) => it.id).toSorted()],
    async () => {
      const anchors = await api.review.followAnchors({ id, from, to, anchors: elsewhere });
      return new Map(elsewhere.map((it, index) => [`${from} ${to} ${it.id}`, anchors[index] ?? null]));
    },
    { keepPreviousData: true },
  );
  return useMemo(
    () =>
      comments.flatMap((comment): Remark | [] => {
        const { commit, side } = comment;
        const inPlace = !commit || commit === (side === 'additions' ? to : from);
        const anchor = inPlace ? comment : followed?.get(`${from} ${to} ${comment.id}`);
        const file =
          anchor && files?.find((it) => anchor.path === (commit && side === 'deletions' ? it.oldPath : it.path));
        if (file) return { comment, here: { file, anchor } };
        return anchor === null || (anchor ? complete : error) ? { comment, here: null } : [];
      }),
    [comments, followed, error, files, complete, from, to],
  );
}
