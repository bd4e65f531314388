import type { Row } from '#shared/ledger/rows.ts';
import { describeRow, describeTurn, type Narration } from '#shared/wording/narration.ts';
import { capitalize, formatDuration } from '#shared/text.ts';
import { narrate, paint } from './terminal.ts';

const frames = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const clearLine = '\r\x1b[2K';

/** A line on stderr for each thing that happens and, on a terminal, a ticking last line for what is happening now. */
export class LiveProgress implements Disposable {
  readonly #timer = process.stderr.isTTY ? setInterval(() => this.#draw(), 100) : undefined;
  #doing = 'Preparing the workspace and rehearsing the sandbox';
  #since = Date.now();

  show(row: Row): void {
    if (row.type === 'turn_started') this.#begin(capitalize(describeTurn(row.step)));
    if (row.type === 'gate_started') this.#begin(`Running the ${row.gate} gate`);
    if (row.type === 'paused') this.#begin('Waiting to try again');
    if (row.type === 'queued') this.#begin('Waiting for a slot');
    const line = row.type === 'ended' ? null : describeRow(row);
    if (line) this.say(line);
  }

  say(line: Narration): void {
    if (this.#timer) process.stderr.write(clearLine);
    narrate(line);
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
    if (this.#timer) process.stderr.write(clearLine);
  }

  #begin(doing: string): void {
    this.#doing = doing;
    this.#since = Date.now();
  }

  #draw(): void {
    const elapsed = Date.now() - this.#since;
    const line = `${frames[Math.floor(elapsed / 100) % frames.length]} ${this.#doing}, ${formatDuration(elapsed)}. Ctrl-C stops; --resume goes on.`;
    process.stderr.write(clearLine + paint('dim', line.slice(0, (process.stderr.columns || 80) - 1), process.stderr));
  }
}
