import type { NotesChange, ReviewNotes } from '../api/review.ts';

/** The notes after one change. The page shows this at once, and the back end stores it. */
export function changedNotes(notes: ReviewNotes, change: NotesChange): ReviewNotes {
  const { viewed, checked, comments, seen } = notes;
  switch (change.kind) {
    case 'viewed':
      return { ...notes, viewed: { ...viewed, [change.path]: change.version } };
    case 'checked':
      return { ...notes, checked: [...checked.filter((it) => it !== change.key), ...(change.on ? [change.key] : [])] };
    case 'comment': {
      const index = comments.findIndex(({ id }) => id === change.comment.id);
      return {
        ...notes,
        comments: index === -1 ? [...comments, change.comment] : comments.with(index, change.comment),
      };
    }
    case 'delete_comments':
      return { ...notes, comments: comments.filter(({ id }) => !change.ids.includes(id)) };
    case 'seen':
      return seen === change.tip ? notes : { ...notes, seen: change.tip, seenBefore: seen };
  }
}

/** The commit after which the work is new to the reviewer. */
export function lastLook({ seen, seenBefore }: ReviewNotes, tip: string): string | null {
  return seen === tip ? seenBefore : seen;
}
