import { hiddenLines } from './hidden-lines.ts';

/** One id as the plan spells it, or a range of them. */
export interface Reference {
  from: string;
  to?: string;
  /** Nothing but a task can be meant, so it is an error if there is none. */
  certain: boolean;
  /** As in `#12`. */
  mayBeIssue?: boolean;
}

export interface Statement {
  references: Reference[];
  /** `Needs:` and `dependsOn` give all that a task needs. Other wordings add to what its place in the plan says. */
  whole: boolean;
}

const longestLine = 2000;
const mostItems = 50;
const label =
  /^[\s\p{Cf}>]*(?:(?:[-*+•–—·◦▪]|\d+[.)])\s*)?(?:\[.?\]\s*)?(needs|depends(?: ?on)?|dependenc(?:y|ies)|blocked by)\s*[:：]\s*/iu;
const inProse =
  /(?<!(?:\bnot|\bnever|\bno longer|n[’']t) )\bdepends? (?:only )?on\b:?\s*|[([]\s*(needs|depends|blocked by)\s*[:：]\s*/giu;
const nothing = /^(none|nothing|no dependencies|n\/a|[-–—]|\[\])\s*($|[.,;()\]]|[-–—]\s)/i;
const id = String.raw`(?:[a-z]+-?)?\d+(?:\.\d+)*[a-z]?(?![\p{L}\d])`;
const item = new RegExp(
  String.raw`\[?(tasks?\s+|stor(?:y|ies)\s+)?(#)?(${id})(?:(?:[-–]|\s[-–]\s|\.\.|\s(?:to|through)\s)(${id}))?\]?(?:\s*\([^()]*\))?`,
  'iuy',
);
const separator = /\s*(?:[,;、，&+/]\s*(?:and\s+)?|and\s+)\s*|\s+/iy;

/** What a task's text says of the tasks that it needs. */
export function statementsIn(text: string): Statement[] {
  const isHidden = hiddenLines();
  const lines = text.split(/\r\n?|\n/);
  return lines.flatMap((raw, number) => {
    if (isHidden(raw)) return [];
    const line = raw
      .slice(0, longestLine)
      .replace(/\*+(?!\s)|(?<=\S)\*+|[_`]/g, '')
      .replace(/\s+/g, ' ');
    const labelled = label.exec(line);
    return (labelled ? [labelled] : [...line.matchAll(inProse)]).flatMap(({ 0: words, 1: name = '', index }) => {
      const list = line.slice(index + words.length) || (labelled ? itemsBelow(lines, number) : '');
      const isNeeds = name.toLowerCase() === 'needs';
      if (nothing.test(list)) return name || words.includes(':') ? { references: [], whole: isNeeds } : [];
      const references = referencesAtStart(list, isNeeds);
      return references.length > 0 ? { references, whole: isNeeds } : [];
    });
  });
}

/** The bullets under a label, as one list. */
function itemsBelow(lines: string[], number: number): string {
  const indent = (line = ''): number => line.search(/\S/);
  const below = lines.slice(number + 1, number + 1 + mostItems);
  const end = below.findIndex((line) => indent(line) <= indent(lines[number]));
  return (end < 0 ? below : below.slice(0, end))
    .map((line) => line.slice(0, longestLine).replace(/^\s*[-*+•]\s*|[*_`]|:.*/g, ''))
    .join(', ');
}

function referencesAtStart(text: string, isNeeds: boolean): Reference[] {
  const references: Reference[] = [];
  let named = false;
  let rest = text;
  for (let at = 0; ; at = separator.lastIndex) {
    item.lastIndex = at;
    const match = item.exec(text);
    if (!match) break;
    const [, word, hash, from = '', to] = match;
    named ||= !!word;
    references.push({ from, to, certain: named || isNeeds, mayBeIssue: !!hash && !named && !isNeeds });
    rest = text.slice(item.lastIndex);
    separator.lastIndex = item.lastIndex;
    if (!separator.test(text)) break;
  }
  const [first, second] = references;
  // As in "Needs: 2 GB of memory".
  if (!named && !second && /^\d/.test(first?.from ?? '') && /^(\s?[\p{L}%]|-\p{L})/u.test(rest)) return [];
  const stray = isNeeds && first && /^, ?(\p{L}[\p{L}\d-]*)\s*(,|\.?$)/u.exec(rest)?.[1];
  return stray ? [...references, { from: stray, certain: true }] : references;
}
