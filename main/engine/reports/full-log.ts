import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isFile } from '#main/system/files/folders.ts';
import { transcriptOfLane, type CampaignFiles } from '#main/system/store/campaign-files.ts';
import { readLedger } from '#main/system/store/ledger-reader.ts';
import { readTranscript } from '#main/system/store/transcript.ts';
import { messageOf } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import { coalesce, type TranscriptEvent } from '#shared/schemas/transcript.ts';
import { describeRow } from '#shared/wording/narration.ts';

/** Null once the log is written. Otherwise it leaves no half of one, and returns a note to stand in its place. */
export function tryFullLog(path: string, files: CampaignFiles): string | null {
  try {
    writeFullLog(path, files);
    return null;
  } catch (error) {
    rmSync(path, { force: true });
    return `The full log could not be written: ${messageOf(error)}\nIts parts are in ${files.folder}\n`;
  }
}

/** Everything that happened, as one text file: the ledger with each gate's output, then the agent's side. */
function writeFullLog(path: string, files: CampaignFiles): void {
  writeFileSync(path, '===== What Belay did =====\n');
  const lanes = new Set([0]);
  for (const row of readLedger(files.ledger).rows) {
    lanes.add(row.lane ?? 0);
    const line = describeRow(row);
    if (line) appendFileSync(path, `${row.at} ${line.text}\n`);
    const log = row.type === 'gate_started' ? join(files.output, row.output) : '';
    if (log && isFile(log)) appendFileSync(path, readFileSync(log));
  }
  for (const lane of lanes)
    appendTranscript(path, transcriptOfLane(files, lane), lanes.size > 1 ? ` in lane ${lane + 1}` : '');
}

function appendTranscript(path: string, transcript: string, where: string): void {
  const { events, skipped } = readTranscript(transcript, 0, limits.commandLogBytes);
  appendFileSync(
    path,
    `\n===== What the agent said and did${where} =====\n${skipped ? `[The earlier part is in ${transcript}]\n` : ''}`,
  );
  appendFileSync(path, coalesce([], events).map(eventText).join('\n\n'));
}

function eventText(event: TranscriptEvent): string {
  if (event.kind !== 'tool') return `[${event.kind}] ${event.text}`;
  return [`[tool, ${event.status}] ${event.command ?? event.title}`, event.output].filter(Boolean).join('\n');
}
