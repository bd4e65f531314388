import { writeFileSync as writeAtomically } from 'atomically';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { isFile, namesIn } from '#main/system/files/folders.ts';
import { readJson } from '#main/system/files/json.ts';
import type { CampaignFiles } from '#main/system/store/campaign-files.ts';
import { projectFolder } from '#main/system/store/home.ts';
import type { CardDraft, Source } from '#shared/schemas/knowledge.ts';
import { formatCard } from './card-file.ts';
import { cardFileName, readCardText, writeCard } from './cards.ts';
import { digest } from './digest.ts';
import { knowledgeFolder } from './folder.ts';

export interface Proposal {
  draft: CardDraft;
  source: Source;
}

/** New cards wait here, in Belay's home, for as long as the knowledge folder cannot be written. */
export const outbox = (repo: string): string => join(projectFolder(repo), 'unfiled-cards');

/** Each card that a campaign has proposed, with its version as written. */
const proposedSchema = z.record(z.string(), z.string());

function fileNameOf({ draft }: Proposal): string {
  // A lesson that another campaign has proposed is the same lesson. A result is told apart by its commits too.
  const measured = draft.kind === 'result' && [draft.result, draft.commits];
  return cardFileName(draft.title, digest(JSON.stringify([draft.title, draft.body, measured])));
}

/**
 * Proposes each card once, however often the campaign ends, so one that a person has deleted stays deleted. A card
 * from an earlier ending that no longer holds is withdrawn, unless a person has touched it.
 */
export function proposeCards(repo: string, campaign: string, files: CampaignFiles, proposals: Proposal[]): void {
  const record = join(files.folder, 'proposed-cards.json');
  const proposed = readJson(record, proposedSchema) ?? {};
  const save = (): void => writeAtomically(record, JSON.stringify(proposed));
  const current = new Map(proposals.map((proposal) => [fileNameOf(proposal), proposal]));
  if (current.size === 0 && !existsSync(record)) return;
  for (const [file, { draft, source }] of current) {
    const path = join(outbox(repo), file);
    proposed[file] ??= writeCard(path, formatCard(draft, { source, campaign })).version;
  }
  save();
  const folder = knowledgeFolder(repo);
  for (const [file, version] of Object.entries(proposed).filter(([name]) => !current.has(name))) {
    for (const path of [join(outbox(repo), file), join(folder, file)]) {
      if (!isFile(path) || digest(readFileSync(path, 'utf8')) !== version) continue;
      rmSync(path);
      delete proposed[file];
    }
  }
  save();
  deliverCards(repo, folder);
}

export function deliverCards(repo: string, folder: string): void {
  for (const file of namesIn(outbox(repo)).filter((name) => name.endsWith('.md'))) {
    const waiting = join(outbox(repo), file);
    if (!existsSync(join(folder, file))) writeCard(join(folder, file), readCardText(waiting));
    rmSync(waiting, { force: true });
  }
}
