import { printable } from '#main/system/platform/printable.ts';
import type { RunRequest } from '#shared/api/run-request.ts';
import type { BatchResult } from '#shared/api/terminal.ts';
import { exitCodeFor, exitCodes } from '#shared/errors.ts';
import { exitCodeOfRun } from '#shared/ledger/summary.ts';
import { abortedBanner, campaignText } from './campaign-text.ts';
import { announceInterrupted, connect, print, type CommonOptions } from './session.ts';
import { narrate, paint } from './terminal.ts';

const { bug, badInput, refused, gaveUp, waiting, done } = exitCodes;
const worstFirst: number[] = [bug, badInput, refused, gaveUp, waiting];

/** `belay run` with more than one track. It exits with the worst of their exit codes. */
export async function runSeveral(
  input: Partial<RunRequest> & { repo: string; tracks: string[]; detach?: boolean },
  options: CommonOptions,
): Promise<void> {
  const api = connect((event) => {
    if (event.type === 'progress') narrate({ ...event.line, text: `${event.id}: ${event.line.text}` });
    if (event.type === 'campaign') process.stderr.write(`\n${abortedBanner(event.campaign)}\n\n`);
  });
  const results = await api.terminal.runBatch(input);
  print(options, results, () => results.map((result) => `\n${resultText(result)}`).join('\n'));
  if (results.some((it) => !('error' in it) && it.status === 'interrupted')) await announceInterrupted();
  const codes = results.map((it) => ('error' in it ? exitCodeFor(it.error) : exitCodeOfRun(it.status)));
  if (results.length < input.tracks.length) codes.push(gaveUp);
  process.exitCode = worstFirst.find((code) => codes.includes(code)) ?? done;
}

function resultText(result: BatchResult): string {
  if (!('error' in result)) return campaignText(result);
  return `${paint('bold', `${result.name}: could not start`)}\n${printable(result.error.message)}`;
}
