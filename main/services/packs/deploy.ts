import { writeFileSync } from 'atomically';
import { lstatSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { readJson } from '#main/system/files/json.ts';
import { isInside } from '#main/system/platform/folders.ts';
import type { DeployedFile, Deployment } from '#shared/api/terminal.ts';
import { BelayError } from '#shared/errors.ts';
import { digestOf, openCodeLayout, sha256 } from './opencode-layout.ts';

export const receiptName = 'director-protocol.receipt.json';

const entrySchema = z.object({ sha256: z.string(), sources: z.record(z.string(), z.string().nullable()) });
const receiptSchema = z.object({ v: z.literal(1), files: z.record(z.string(), entrySchema) });
type Entry = z.infer<typeof entrySchema>;

/** Null when the receipt is missing or damaged. Then no file is known to be ours, and none is overwritten. */
export function readDeployReceipt(folder: string): Record<string, Entry> | null {
  return readJson(join(folder, receiptName), receiptSchema)?.files ?? null;
}

/** Writes the protocol into an OpenCode settings folder. It replaces only what an earlier deployment left as it is. */
export function deploy(packs: string, folder: string, dryRun = false): Deployment {
  const wanted = openCodeLayout(packs);
  for (const { path } of wanted) requireFolder(dirname(join(folder, path)));
  const before = readDeployReceipt(folder) ?? {};
  const after: Record<string, Entry> = {};
  const files: DeployedFile[] = [];
  for (const { path, text, sources } of wanted) {
    const entry = { sha256: sha256(text), sources: Object.fromEntries(sources.map((it) => [it, digestOf(packs, it)])) };
    const change = compare(folder, path, before[path], entry);
    const recorded = change.action === 'keep' ? before[path] : entry;
    if (recorded) after[path] = recorded;
    if (!dryRun && (change.action === 'create' || change.action === 'update')) writeFileSync(join(folder, path), text);
    files.push({ path, ...change });
  }
  for (const [path, entry] of Object.entries(before)) {
    const retired = !wanted.some((file) => file.path === path) && isInside(folder, join(folder, path));
    const now = retired && digestOf(folder, path);
    if (!now) continue;
    const untouched = now === entry.sha256;
    if (untouched && !dryRun) rmSync(join(folder, path));
    files.push(untouched ? { path, action: 'remove', drift: 'retired' } : { path, action: 'keep', drift: 'edited' });
  }
  const receipt = join(folder, receiptName);
  const text = `${JSON.stringify({ v: 1, files: after }, null, 2)}\n`;
  if (!dryRun && digestOf(folder, receiptName) !== sha256(text)) writeFileSync(receipt, text);
  return { folder, receipt, dry_run: dryRun, files, drift: files.filter(({ drift }) => drift) };
}

function compare(folder: string, path: string, recorded: Entry | undefined, wanted: Entry): Omit<DeployedFile, 'path'> {
  const stats = lstatSync(join(folder, path), { throwIfNoEntry: false });
  if (!stats) return { action: 'create', drift: recorded ? 'deleted' : null };
  const now = digestOf(folder, path);
  if (now === wanted.sha256) return { action: 'none', drift: null };
  // A link is the user's doing, and writing would go through it.
  if (stats.isFile() && now === recorded?.sha256) return { action: 'update', drift: 'outdated' };
  return { action: 'keep', drift: recorded ? 'edited' : 'foreign' };
}

function requireFolder(path: string): void {
  if (dirname(path) !== path) requireFolder(dirname(path));
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory() === false)
    throw new BelayError('usage', `${path} is a file, where a folder is needed. Move it, or deploy somewhere else.`);
}
