import type { Reporter, TestCase, TestResult } from '@playwright/test/reporter';

/** Ends a run by naming what it left out, and why. */
export default class SkippedReporter implements Reporter {
  readonly #lines: string[] = [];

  onTestEnd({ title, annotations }: TestCase, { status }: TestResult) {
    const why = annotations.find(({ type }) => type === 'skip')?.description;
    if (status === 'skipped') this.#lines.push(`  - ${title}${why ? ` (${why})` : ''}`);
  }

  onEnd() {
    if (this.#lines.length > 0) console.log(`\nSkipped:\n${this.#lines.join('\n')}`);
  }
}
