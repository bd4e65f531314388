import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fullDisk } from '#main/system/files/disk-space.ts';
import { printable } from '#main/system/platform/printable.ts';
import { withShortPaths } from '#main/system/store/home-paths.ts';
import type { Ledger } from '#main/system/store/ledger.ts';
import { toProblem } from '#shared/errors.ts';
import { laneAtEnd, type CampaignState, type LaneState } from '#shared/ledger/state.ts';
import { failureReport, reportStem, writeFailureReport } from '../reports/failure.ts';
import { tryFullLog } from '../reports/full-log.ts';
import type { Ending } from '../reports/progress.ts';
import type { Mode } from './mode.ts';

interface Recording {
  mode: Mode;
  ledger: Ledger;
}

/** The campaign as it stands, seen from the lane that its ending is about. */
export function stateAtEnd(state: CampaignState, ending: Ending): LaneState {
  return { ...state, campaign: state, lane: laneAtEnd(state, ending) };
}

/** Writes a campaign's report and its last row, whatever state the disk is in. */
export function recordEnding(context: Recording, found: Ending, settled: boolean): void {
  const { ledger } = context;
  const ending = namingFullDisk(ledger, found);
  const { panel, button } = withShortPaths({ ...ending, message: ending.reason });
  try {
    ledger.append({ type: 'ended', ...ending, panel, button, report: writeReport(context, ending), settled });
  } catch (error) {
    const { code, message } = toProblem(error);
    if (code !== 'environment') throw error;
    endUnrecorded(context, fullDisk(ledger.files.folder) ?? message);
  }
}

/** The system's own error does not say which disk it means. */
function namingFullDisk({ files }: Ledger, ending: Ending): Ending {
  const problem = ending.signal === 'environment' && /\bENOSPC\b/.test(ending.reason) && fullDisk(files.folder);
  return problem ? { status: ending.status, signal: ending.signal, reason: problem } : ending;
}

function writeReport({ mode, ledger }: Recording, ending: Ending): string | null {
  const { files } = ledger;
  const state = stateAtEnd(ledger.state, ending);
  if (ending.status !== 'gave_up') {
    ledger.releaseRoom();
    if (ending.status !== 'ready') return null;
    writeFileSync(files.closingReport, mode.closingReport(state));
    return files.closingReport;
  }
  const now = new Date(ledger.clock.now());
  const stem = reportStem(state, now);
  // The one large file goes first, so that it cannot use up the room that was kept for the rest.
  const instead = tryFullLog(`${stem}_full.log`, files);
  ledger.releaseRoom();
  if (instead) writeFileSync(`${stem}_full.log`, instead);
  return writeFailureReport(stem, state, mode.progress(state), ending, now);
}

/** For a disk so full that even the room kept for the ending is gone. The ledger will read as interrupted, and resumes as after a kill. */
function endUnrecorded({ mode, ledger }: Recording, reason: string): void {
  const ending: Ending = { status: 'gave_up', signal: 'environment', reason };
  const state = stateAtEnd(ledger.state, ending);
  const text = failureReport(state, mode.progress(state), ending, new Date(ledger.clock.now()));
  ledger.tellUnwritten({ type: 'ended', ...ending, report: writeElsewhere(text), settled: false });
}

function writeElsewhere(report: string): string | null {
  try {
    const path = join(mkdtempSync(join(tmpdir(), 'belay-')), 'report.md');
    writeFileSync(path, report);
    return path;
  } catch {
    process.stderr.write(`No disk has room for the report, so here it is.\n\n${printable(report)}\n`);
    return null;
  }
}
