import { BelayError, messageOf } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import { oneLine, plural } from '#shared/text.ts';
import { ecosystems } from '../toolchains/index.ts';
import { lackIn } from '../toolchains/reports/crashes.ts';
import { pastLimit, tooDeep, type Collect } from '../toolchains/reports/format.ts';
import { jest } from '../toolchains/reports/jest.ts';
import { junit } from '../toolchains/reports/junit.ts';
import { tap } from '../toolchains/reports/tap.ts';

/** Test names by outcome. A name can repeat, so these are multisets. */
export interface TestResults {
  passed: string[];
  failed: string[];
  skipped: string[];
  /** Those of `failed` that, as far as the report can tell, did not fail an assertion. */
  crashed?: string[];
  /** Those of `crashed` that stand for a whole file or package that would not load or build. */
  unloaded?: string[];
  /** The first failure's words that say that a program or a server is not there. */
  lacking?: string;
}

// TAP comes last, since other output may hold a line that starts with "ok".
const formats = [junit, jest, ...ecosystems.flatMap(({ report }) => report ?? []), tap];

/**
 * Null when the text is no report, or an unreadable one. One past a limit is refused, since judging without it would
 * hide the tests that it names. `root` is cut from names that hold a path.
 */
export function readTestReport(text: string, root: string): TestResults | null {
  const results: TestResults = { passed: [], failed: [], skipped: [] };
  let chars = 0;
  const collect: Collect = (name, outcome, detail = '') => {
    // Each name repeats those of its suites, so a small report can spell out a vast list.
    if ((chars += name.length) > limits.testNamesChars)
      throw pastLimit(`has over ${plural(limits.testNamesChars, 'character')} of names. Shorten its suites’ names`);
    const short = oneLine(name.replaceAll(`${root}/`, ''));
    (results[outcome] ??= []).push(short);
    const lack = outcome !== 'passed' && outcome !== 'skipped' && lackIn(detail);
    if (lack) results.lacking ??= lack;
    if (outcome === 'unloaded') (results.crashed ??= []).push(short);
    if (outcome === 'unloaded' || outcome === 'crashed') results.failed.push(short);
  };
  const read = formats.find(({ looksLike }) => looksLike.test(text))?.read;
  try {
    read?.(text, collect);
    return read ? results : null;
  } catch (error) {
    if (error instanceof BelayError) throw error;
    if (/nested tags/i.test(messageOf(error))) throw tooDeep();
    return null;
  }
}

/** The reports of one run, as one. Null if none can be read. */
export function readTestReports(texts: readonly string[], root: string): TestResults | null {
  const [first = null, ...others] = texts.flatMap((text) => readTestReport(text, root) ?? []);
  if (!first) return null;
  for (const other of others) {
    for (const key of ['passed', 'failed', 'skipped', 'crashed', 'unloaded'] as const)
      if (other[key]) first[key] = [...(first[key] ?? []), ...other[key]];
    if (other.lacking) first.lacking ??= other.lacking;
  }
  return first;
}

/** Release 0.1.0 stored the names of ctest's tests under its nameless suite. */
export function withCurrentNames<T extends TestResults>(stored: T): T {
  const rename = (names: string[]): string[] => names.map((name) => name.replace(/^\(empty\) > /, ''));
  return { ...stored, passed: rename(stored.passed), failed: rename(stored.failed), skipped: rename(stored.skipped) };
}

/** The names in `names` that `others` does not account for, counting repeats. */
export function without(names: readonly string[], others: readonly string[]): string[] {
  const spare = new Map<string, number>();
  for (const name of others) spare.set(name, (spare.get(name) ?? 0) + 1);
  return names.filter((name) => {
    const count = spare.get(name) ?? 0;
    spare.set(name, count - 1);
    return count <= 0;
  });
}
