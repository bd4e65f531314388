import { join } from 'node:path';
import { escapePath, glob } from 'tinyglobby';
import { lstatSync, realpathSync } from 'node:fs';
import { readSandboxedFile } from '#main/system/files/sandboxed-file.ts';
import { limits } from '#shared/limits.ts';

export interface FoundArtifact {
  name: string;
  format: keyof typeof signatures;
  content: Buffer;
}

export interface FoundArtifacts {
  files: FoundArtifact[];
  /** How many more there were, past the limits. */
  leftOut: number;
}

// Where Playwright, Cypress, Vitest and jest-image-snapshot put theirs, in the project or in one of its packages.
const folders = '**/{test-results,screenshots,__screenshots__,.vitest-attachments,__diff_output__}';
const files = '**/{*.png,*.jpg,*.jpeg,*.webp,*trace*.zip}';
const ignore = ['**/node_modules/**', '**/.playwright-artifacts-*/**', 'target/**'];

// A file is told by its first bytes, so that nothing else is ever shown as a picture.
const signatures = { png: /^89504e47/, jpeg: /^ffd8ff/, webp: /^52494646.{8}57454250/, zip: /^504b0304/ };
const formats = Object.keys(signatures) as FoundArtifact['format'][];

/** The screenshots and traces that were written in the project's `folder` since `began`. No link is followed. */
export async function findArtifacts(tree: string, folder: string, began: number): Promise<FoundArtifacts> {
  const found: FoundArtifacts = { files: [], leftOut: 0 };
  const names = await listCandidates(join(tree, folder));
  let room: number = limits.artifactBytesInRun;
  // Pictures first, since one trace can take all the room.
  for (const name of names.toSorted(
    (a, b) => Number(a.endsWith('.zip')) - Number(b.endsWith('.zip')) || a.localeCompare(b),
  )) {
    if (!isWrittenSince(tree, join(folder, name), began)) continue;
    const content =
      found.files.length < limits.artifactsInRun ? readSandboxedFile(join(tree, folder, name), room) : 'too_large';
    if (content === 'too_large') found.leftOut++;
    if (!Buffer.isBuffer(content)) continue;
    const format = formats.find((it) => signatures[it].test(content.toString('hex', 0, 12)));
    if (!format) continue;
    found.files.push({ name, format, content });
    room -= content.length;
  }
  return found;
}

/** Folders are found first, because matching every file of a large project would cost more than a quick test run. */
async function listCandidates(cwd: string): Promise<string[]> {
  const options = { cwd, ignore, followSymbolicLinks: false, expandDirectories: false };
  const found = await glob(folders, { ...options, onlyDirectories: true, deep: 3 });
  return glob(
    found.map((folder) => `${escapePath(folder)}${files}`),
    options,
  );
}

function isWrittenSince(tree: string, path: string, began: number): boolean {
  try {
    const file = join(realpathSync(tree), path);
    return lstatSync(file).mtimeMs >= began && realpathSync(file) === file;
  } catch {
    // The agent's own processes may be removing it.
    return false;
  }
}
