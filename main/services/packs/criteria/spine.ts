import { corePath, modeNames, modePath, readCore, readPackFile } from '#main/system/protocol/pages.ts';
import { paragraphsOf } from '#main/system/protocol/markdown.ts';
import type { Subject } from './criterion.ts';

const start = 'DIRECTOR-SPINE v1 START';
const end = 'DIRECTOR-SPINE v1 END';

const verbs = ['plan', 'dispatch', 'analyze', 'record'];

const clauses: Record<string, RegExp> = {
  'the ledger’s one writer': /\bonly the director writes the ledger\b/i,
  dispatches: /\beach dispatch has one role and one row\b.*\bbriefs cite files\b/i,
  'durable state': /\bdurable state is on disk\b.*\bre-read after compaction or a mode switch\b/i,
  verdicts: /\bverdicts come from commands\b.*\bonly a human promotes a result or merges work that is not green\b/i,
};

const ledgerRule = /`campaigns\/<branch>\/ledger\.jsonl`.*`git rev-parse --git-common-dir`/;

export function* spineParity({ packs }: Subject): Iterable<string> {
  const core = readCore(packs).body;
  yield* unstated(corePath, core);
  let first: { path: string; spine: string } | undefined;
  for (const path of modeNames.map(modePath)) {
    const page = readPackFile(packs, path);
    const markers = page.match(/DIRECTOR-SPINE \S+ \w+/g) ?? [];
    if (markers.join() !== `${start},${end}`) {
      yield `${path} must have exactly one "${start}", and then one "${end}".`;
      continue;
    }
    const spine = page.slice(page.indexOf(start), page.indexOf(end));
    first ??= { path, spine };
    if (spine !== first.spine) yield `The spine of ${path} is not byte for byte that of ${first.path}.`;
    yield* unstated(`The spine of ${path}`, spine);
    const rule = paragraphsOf(spine).find((paragraph) => ledgerRule.test(paragraph));
    if (!rule) yield `The spine of ${path} lacks the rule for finding the ledger.`;
    else if (!paragraphsOf(core).includes(rule))
      yield `${corePath} does not have, verbatim, the rule for finding the ledger that ${path} has.`;
  }
}

function* unstated(where: string, markdown: string): Iterable<string> {
  const sentences = paragraphsOf(markdown)
    .flatMap((paragraph) => paragraph.split(/(?<=\.) /))
    .filter((sentence) => sentence.endsWith('.') && sentence.split(' ').length >= 8);
  for (const verb of verbs) {
    // Some of these words are nouns too, and a sentence that lists all four defines none of them.
    const used = (word: string): RegExp => new RegExp(`(?<!\\b(?:a|the|each|one|any|every) )\\b${word}\\b(?!,)`, 'i');
    const states = (sentence: string): boolean => verbs.filter((it) => used(it).test(sentence)).join() === verb;
    if (!sentences.some(states)) yield `${where} has no sentence of its own for the verb "${verb}".`;
  }
  for (const [name, clause] of Object.entries(clauses)) {
    if (!sentences.some((sentence) => clause.test(sentence)))
      yield `${where} has no sentence with the clause on ${name}.`;
  }
}
