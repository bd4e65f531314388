import { writeFileSync as writeAtomically } from 'atomically';
import { join } from 'node:path';
import { reviewNotesSchema, type ReviewNotes } from '#shared/api/review.ts';
import { readJson } from '../store/files.ts';
import type { CampaignFiles } from '../store/paths.ts';

const notesPath = (files: CampaignFiles): string => join(files.folder, 'review.json');

export function readNotes(files: CampaignFiles): ReviewNotes {
  return readJson(notesPath(files), reviewNotesSchema) ?? reviewNotesSchema.parse({});
}

export function saveNotes(files: CampaignFiles, notes: ReviewNotes): void {
  writeAtomically(notesPath(files), JSON.stringify(notes), { fsync: false });
}
