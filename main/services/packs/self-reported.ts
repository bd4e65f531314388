import { lstatSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isFolder } from '#main/system/files/folders.ts';
import { readSandboxedFile } from '#main/system/files/sandboxed-file.ts';
import { git } from '#main/system/git/git.ts';
import { installed } from '#main/system/platform/installation.ts';
import { BelayError } from '#shared/errors.ts';
import { modeSchema } from '#shared/ledger/rows.ts';
import { limits } from '#shared/limits.ts';
import type { ProtocolRow, SelfReportedLedger, SelfReportedList } from '#shared/schemas/self-reported.ts';
import { keepStart, listSome, parseJson } from '#shared/text.ts';

const mostProblemsShown = 10;

/** The ledgers that the spine's rule finds in a repository, newest first. None is read, and no link is followed. */
export async function listSelfReported(repo: string): Promise<SelfReportedList> {
  const { text: gitFolder } = await git(repo, ['rev-parse', '--path-format=absolute', '--git-common-dir']);
  const cwd = join(gitFolder, 'campaigns');
  // Few repositories have this folder, so the glob library is loaded only for those.
  if (!isFolder(cwd)) return [];
  const { glob } = await import('tinyglobby');
  const paths = await glob(`{${modeSchema.options.join()}}/*/**/ledger.jsonl`, { cwd, followSymbolicLinks: false });
  return paths
    .map((path) => ({
      provenance: 'self_reported' as const,
      branch: posix.dirname(path),
      mode: path.split('/')[0] ?? '',
      ledger: join(cwd, path),
      updated_at: lstatSync(join(cwd, path)).mtime.toISOString(),
    }))
    .toSorted((a, b) => b.updated_at.localeCompare(a.updated_at));
}

/** `wanted` is a campaign's branch, or its name. */
export async function openSelfReported(repo: string, wanted: string): Promise<SelfReportedLedger> {
  const all = await listSelfReported(repo);
  const found =
    all.find(({ branch }) => branch === wanted) ?? all.find(({ branch, mode }) => branch === `${mode}/${wanted}`);
  if (!found) {
    const others = all.length > 0 ? `It has ${listSome(all.map(({ branch }) => branch))}.` : 'It has none.';
    throw new BelayError('unknown_campaign', `${repo} has no self-reported ledger for "${wanted}". ${others}`);
  }
  const bytes = readSandboxedFile(found.ledger, limits.selfReportedLedgerBytes);
  if (!(bytes instanceof Buffer)) {
    const cause = bytes
      ? `is over the limit of ${limits.selfReportedLedgerBytes / 1024 ** 2} MB`
      : 'is not a plain, readable file';
    throw new BelayError('bad_ledger', `${found.ledger} ${cause}. Look at it with another tool.`);
  }
  const ledger: SelfReportedLedger = {
    ...found,
    base: null,
    reported_status: 'unfinished',
    reason: '',
    dispatches: 0,
    conclusions: [],
    verdicts: [],
    unreadable: { count: 0, first: [] },
  };
  const isRow = (await import('./ledger-rows.ts')).compileRowSchema(installed('packs'));
  for (const [index, line] of new TextDecoder().decode(bytes).split('\n').entries()) {
    if (!line.trim()) continue;
    const row = parseJson(line);
    if (isRow(row)) {
      take(ledger, row);
      continue;
    }
    const { instancePath, message } = isRow.errors?.[0] ?? {};
    const cause = row === undefined ? 'it is not one JSON object' : `${instancePath?.slice(1) || 'the row'} ${message}`;
    if (++ledger.unreadable.count <= mostProblemsShown) ledger.unreadable.first.push(`Line ${index + 1}: ${cause}.`);
    // Each bad line costs a thrown error, so reading stops when there are too many for this to be a ledger.
    if (ledger.unreadable.count > limits.unreadableRows)
      throw new BelayError(
        'bad_ledger',
        `${found.ledger} is not a ledger. ${ledger.unreadable.first[0]} Mend it, or delete it.`,
      );
  }
  return ledger;
}

const short = (text: string): string => keepStart(text, 1000);

/** Field by field, so that nothing else that a row claims, such as a sandbox, gets through. */
function take(ledger: SelfReportedLedger, row: ProtocolRow): void {
  const report = (status: SelfReportedLedger['reported_status'], reason = ''): void => {
    ledger.reported_status = status;
    ledger.reason = short(reason);
  };
  switch (row.type) {
    case 'started':
      ledger.base = short(row.base);
      break;
    case 'resumed':
    case 'dispatched':
      if (row.type === 'dispatched') ledger.dispatches++;
      report('unfinished');
      break;
    case 'receipt':
      if (ledger.reported_status === 'waiting') report('unfinished');
      ledger.verdicts.push({
        provenance: 'self_reported',
        subject: short(row.subject),
        gate: short(row.gate),
        command: row.command && short(row.command),
        tree: short(row.tree),
        exit_code: row.exit_code,
        verdict: row.verdict,
        recorded_at: short(row.recorded_at),
        reason: short(row.reason ?? ''),
      });
      break;
    case 'concluded':
      ledger.conclusions.push({
        subject: short(row.subject),
        title: short(row.title),
        outcome: row.outcome,
        commit: row.commit && short(row.commit),
      });
      break;
    case 'waiting':
      report('waiting', row.question);
      break;
    case 'ended':
      report(row.status, row.reason);
      break;
    default:
  }
}
