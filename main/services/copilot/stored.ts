import { writeFileSync as writeAtomically } from 'atomically';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { makePrivateFolder, namesIn } from '#main/system/files/folders.ts';
import { readJson } from '#main/system/files/json.ts';
import { projectFolder } from '#main/system/store/home.ts';
import { BelayError } from '#shared/errors.ts';

const recordSchema = z.object({
  v: z.literal(1),
  id: z.string(),
  title: z.string(),
  updated_at: z.string(),
  about: z.string().nullable(),
  /** Sent ahead of the first message of an agent's session. */
  context: z.string(),
  /** The agent's own id for the conversation, to load it again after a restart. */
  session: z.string().nullable(),
  model: z.string().nullable(),
  models: z.array(z.object({ id: z.string(), name: z.string() })),
  plan: z.object({ text: z.string(), at: z.string() }).optional(),
});
export type ConversationRecord = z.infer<typeof recordSchema>;

const folderOf = (repo: string, id = ''): string => join(projectFolder(repo), 'conversations', id);
const tryRead = (repo: string, id: string): ConversationRecord | null =>
  readJson(join(folderOf(repo, id), 'conversation.json'), recordSchema);

export const transcriptPath = (repo: string, id: string): string => join(folderOf(repo, id), 'transcript.jsonl');

export function readRecord(repo: string, id: string): ConversationRecord {
  const record = tryRead(repo, id);
  if (!record) throw new BelayError('wrong_state', 'That conversation is gone. Start a new one.');
  return record;
}

export function listRecords(repo: string): ConversationRecord[] {
  return namesIn(folderOf(repo)).flatMap((id) => tryRead(repo, id) ?? []);
}

export function saveRecord(repo: string, record: ConversationRecord): void {
  writeAtomically(join(makePrivateFolder(folderOf(repo, record.id)), 'conversation.json'), JSON.stringify(record), {
    fsync: false,
  });
}

export function removeRecord(repo: string, id: string): void {
  rmSync(folderOf(repo, id), { recursive: true, force: true });
}
