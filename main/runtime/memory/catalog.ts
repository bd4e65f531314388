import { writeFileSync as writeAtomically } from 'atomically';
import { lstatSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { BelayError } from '#shared/errors.ts';
import { catalogOf, type KnowledgeCard, type ResultCard } from '#shared/schemas/knowledge.ts';
import { escapeMarkdown, shortHash } from '#shared/text.ts';
import { resultWords } from '#shared/wording/knowledge.ts';

const catalogFile = 'research-catalog.md';
const notice = 'Belay writes this file from the promoted results in this folder. Edit the cards, not this table.';

function row({ title, file, result, commits, campaign }: ResultCard): string {
  const { metric, baseline, best, change, interval } = resultWords(result);
  const link = `[${escapeMarkdown(title)}](${encodeURIComponent(file).replaceAll('(', '%28').replaceAll(')', '%29')})`;
  const cells = [metric, baseline, best, change, interval, commits.map(shortHash).join(', '), campaign ?? ''];
  return `| ${[link, ...cells.map(escapeMarkdown)].join(' | ')} |`;
}

/** Brings the folder's catalog into line with its cards. With no promoted result, there is none. */
export function writeCatalog(folder: string, cards: KnowledgeCard[]): void {
  const path = join(folder, catalogFile);
  const results = catalogOf(cards);
  const stats = lstatSync(path, { throwIfNoEntry: false });
  const before = stats?.isFile() ? readFileSync(path, 'utf8').replaceAll('\r\n', '\n') : '';
  const ours = before.includes(notice);
  if (results.length === 0) return ours ? rmSync(path) : undefined;
  if (stats && !ours)
    throw new BelayError(
      'would_overwrite',
      `The catalog was not written, since ${path} is not Belay’s. Rename that file.`,
    );
  const text = `# Research catalog

${notice}

| Result | Metric | Baseline | Best | Change | Interval | Kept commits | Campaign |
| --- | --- | ---: | ---: | ---: | --- | --- | --- |
${results.map(row).join('\n')}
`;
  if (text !== before) writeAtomically(path, text);
}
