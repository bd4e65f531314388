import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { blocklistPath } from '#main/system/protocol/pages.ts';
import { paragraphsOf } from '#main/system/protocol/markdown.ts';
import { bannedNames, missingFrom, readBlocklist, type Subject } from './criterion.ts';

const lockedTerms = ['director', 'mode', 'autodev', 'autoresearch', 'campaign', 'gate pack'];

/** The words up to the first full stop of each definition of `term`. */
function headPhrases(glossary: string[], term: string): string[] {
  return glossary.flatMap((entry) => new RegExp(`^\\*\\*${term}\\*\\*: ([^.]+)\\.`).exec(entry)?.[1] ?? []);
}

export function* namingRecord({ packs, docsGlossary }: Subject): Iterable<string> {
  const glossaries = [join(packs, 'glossary.md'), docsGlossary].map((path) => ({
    path,
    entries: paragraphsOf(readFileSync(path, 'utf8')),
  }));
  for (const term of lockedTerms) {
    const found = glossaries.map(({ path, entries }) => ({ path, heads: headPhrases(entries, term) }));
    for (const { path, heads } of found) if (heads.length !== 1) yield `${path} must define "${term}", once.`;
    const [canonical, other] = found.map(({ heads }) => heads[0]);
    if (canonical && other && canonical !== other)
      yield `${docsGlossary} must begin "${term}" with the head phrase "${canonical}".`;
  }
  for (const name of missingFrom(readBlocklist(packs).banned_names, bannedNames))
    yield `${blocklistPath} does not record the banned name "${name}".`;
}
