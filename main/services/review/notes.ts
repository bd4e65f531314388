import { writeFileSync as writeAtomically } from 'atomically';
import { join } from 'node:path';
import { readJson } from '#main/system/files/json.ts';
import type { CampaignFiles } from '#main/system/store/campaign-files.ts';
import { reviewNotesSchema, type ReviewNotes } from '#shared/api/review.ts';

const notesPath = (files: CampaignFiles): string => join(files.folder, 'review.json');

export function readNotes(files: CampaignFiles): ReviewNotes {
  return readJson(notesPath(files), reviewNotesSchema) ?? reviewNotesSchema.parse({});
}

export function saveNotes(files: CampaignFiles, notes: ReviewNotes): void {
  writeAtomically(notesPath(files), JSON.stringify(notes), { fsync: false });
}
