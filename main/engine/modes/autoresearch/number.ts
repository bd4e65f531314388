// A number is read whole, or not at all: `1 200` taken for 1 would be a gain of 99.9%.

const plainNumber = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?/i;
const unit = /^\s*[\p{L}%/]*/u;
const multiplier = /^\s*(?:[kKMGT]|[bm]n|(?:[tT]housand|[mMbB]illion|[tT]rillion|lakh|crore)s?)(?!\p{L})/u;
/** What opens a remark, in which other numbers may stand: `(best of 5)`, `± 0.3`, `over 5 runs`, `p99=15`. */
const remark =
  /^(?:\s*(?:[([±]|\+\/?-)|\s+[|@#]|[,;]?\s+(?:(?:over|in|after|for|on|at|with|from|across|per)\s|\p{L}[\w-]*\s*[:=])|[,;]\s+\d+\s+(?!(?:[mnµu]?s|secs?|mins?|(?:milli)?seconds?|minutes?)\b)\p{L})/u;
/** More of the same quantity: a group of digits, a smaller unit, a denominator, or the other end of a range. */
const continuation = /^(?:[^\p{L}\p{N}]|\b(?:to|and|or|out|of|x)\b)*\p{N}/u;
const ending = /^(?:\s|[,;.]?$|[,;]\s)/;

/** The number that `text` begins with, if nothing but a unit and a remark follows it. */
export function readNumber(text: string): number | null {
  const [digits] = plainNumber.exec(text) ?? [];
  if (!digits || !Number.isFinite(Number(digits))) return null;
  const rest = text.slice(digits.length);
  if (remark.test(rest)) return Number(digits);
  if (multiplier.test(rest) || continuation.test(rest)) return null;
  const afterUnit = rest.replace(unit, '');
  const hasUnit = afterUnit !== rest.trimStart();
  const whole = remark.test(afterUnit) || (!continuation.test(afterUnit) && ending.test(hasUnit ? afterUnit : rest));
  return whole ? Number(digits) : null;
}

const largerUnit = String.raw`(?:h|hrs?|hours?|m|mins?|minutes?)`;
const startsEarlier = new RegExp(String.raw`(?:\d[.,:'’_/–-]?|\d\s?${largerUnit}\s?|(?:^|[\s:=])[-−.])$`);
const goesOn = new RegExp(String.raw`^(?:[.,:'’_/–-]?\d|e[+-]?\d|[kKMGT]\b)`);
const smallerUnitFollows = new RegExp(String.raw`^[\d.]+\s?${largerUnit}\s?\d`);

/**
 * Whether a pattern's group, from `start` to `end` of the line, is only a piece of a number. A separator that the pattern
 * spells out itself, as for a column of a table, is taken at its word.
 */
export function isPieceOfNumber(line: string, [start, end]: [number, number], [from, to]: [number, number]): boolean {
  const [before, found, after] = [line.slice(0, start), line.slice(start, end), line.slice(end)];
  if (/\d$/.test(before) && /^\d/.test(found)) return true;
  const cutAtStart = startsEarlier.test(before) || (/(?<![\d.])\d{1,3}\s$/.test(before) && /^\d{3}(?!\d)/.test(found));
  const cutAtEnd =
    /\d$/.test(found) && (goesOn.test(after) || (/^\d{1,3}$/.test(found) && /^\s\d{3}(?!\d)/.test(after)));
  return (start === from && cutAtStart) || (end === to && cutAtEnd) || smallerUnitFollows.test(found + after);
}
