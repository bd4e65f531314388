import { writeFileSync as writeAtomically } from 'atomically';
import { readJson } from '#main/system/files/json.ts';
import { takeLease } from '#main/system/files/lease.ts';
import type { CampaignFiles } from '#main/system/store/campaign-files.ts';
import { readState } from '#main/system/store/campaigns.ts';
import { reviewNotesSchema, type NotesChange, type ReviewNotes } from '#shared/api/review.ts';
import { BelayError } from '#shared/errors.ts';
import { isClosed } from '#shared/ledger/merges.ts';
import { limits } from '#shared/limits.ts';
import { changedNotes } from '#shared/policy/notes.ts';
import { closedWords } from '#shared/wording/review.ts';

export function readNotes(files: CampaignFiles): ReviewNotes {
  return readJson(files.notes, reviewNotesSchema) ?? reviewNotesSchema.parse({});
}

/** Makes one change to the notes as they are on disk, so that no tab, window or terminal undoes another's. */
export async function changeNotes(files: CampaignFiles, change: NotesChange): Promise<ReviewNotes> {
  using lease = await takeLease(`${files.notes}.lease`, 5000);
  if (!lease) throw new BelayError('wrong_state', 'Another Belay is saving this review’s notes. Try again.');
  const before = readNotes(files);
  const notes = changedNotes(before, change);
  if (change.kind === 'comment') requireRoomForComment(files, notes);
  if (notes !== before) writeAtomically(files.notes, JSON.stringify(notes), { fsync: change.kind === 'comment' });
  return notes;
}

function requireRoomForComment(files: CampaignFiles, { comments }: ReviewNotes): void {
  const state = readState(files);
  if (isClosed(state)) throw new BelayError('wrong_state', closedWords(state));
  if (comments.length > limits.comments)
    throw new BelayError(
      'usage',
      `A review holds at most ${limits.comments} unsent comments. Send those back, then add this one.`,
    );
}
