import type { ResearchSpec } from '#shared/autoresearch/spec.ts';
import { limits } from '#shared/limits.ts';
import { escapeRegExp, keepStart, listSome } from '#shared/text.ts';
import { isPieceOfNumber, readNumber } from './number.ts';

export type Score = { value: number; unit: string } | { problem: string };

/** Finds the metric's lines in a command's output as it streams past, however long that is. */
export class MetricReader {
  readonly #metric: string;
  readonly #line: RegExp;
  readonly #unfinished = { stdout: '', stderr: '' };
  readonly #found: string[] = [];
  /** A line from which the pattern took only a piece of a number. */
  #cutLine: string | null = null;

  constructor({ metric, pattern }: Pick<ResearchSpec, 'metric' | 'pattern'>) {
    this.#metric = metric;
    this.#line = new RegExp(pattern ?? `^\\s*${escapeRegExp(metric)}\\s*[:=](.*)`, 'dg');
  }

  write(text: string, stream: 'stdout' | 'stderr'): void {
    const lines = (this.#unfinished[stream] + text)
      .split(/[\r\n]/)
      .map((line) => line.slice(0, limits.metricLineChars));
    this.#unfinished[stream] = lines.pop() ?? '';
    for (const line of lines) {
      for (const { 1: found = '', indices: [match, group] = [] } of line.matchAll(this.#line)) {
        if (this.#found.length < 3) this.#found.push(found.trim());
        if (match && group && isPieceOfNumber(line, group, match)) this.#cutLine = line.trim();
      }
    }
  }

  finish(): Score {
    for (const stream of ['stdout', 'stderr'] as const) this.write('\n', stream);
    const [text, ...others] = this.#found;
    if (text === undefined) return { problem: `printed no line for ${this.#metric}` };
    if (others.length > 0)
      return {
        problem: `printed ${this.#metric} more than once (${listSome(this.#found.map((it) => keepStart(it, 40)))})`,
      };
    const value = readNumber(text);
    if (value !== null && this.#cutLine !== null)
      return {
        problem: `printed "${keepStart(this.#cutLine, 80)}", where \`pattern\` takes "${keepStart(text, 40)}", which is only part of a number`,
      };
    return value !== null
      ? { value, unit: unitIn(text) }
      : { problem: `printed "${keepStart(text, 40)}" for ${this.#metric}, which is not a plain, finite number` };
  }
}

/** The word after the number, without a plural's ending. */
function unitIn(text: string): string {
  return (/^[-+.\d]+(?:e[+-]?\d+)?\s*([\p{L}%/]*)/iu.exec(text)?.[1] ?? '').replace(/(?<=...)s$/, '');
}
