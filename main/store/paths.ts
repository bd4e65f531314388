import envPaths from 'env-paths';
import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join, resolve } from 'node:path';
import { slug } from '#shared/text.ts';
import { isInside } from './files.ts';

const installRoot = dirname(createRequire(import.meta.url).resolve('belay/package.json'));

/** A file that ships with Belay. */
export function installed(...segments: string[]): string {
  return join(installRoot, ...segments);
}

/** Where a program or native library of the packaged app really is, since none can run from inside its archive. */
export function unpacked(path: string): string {
  return path.replace(/(?<=[\\/])app\.asar(?=[\\/])/, 'app.asar.unpacked');
}

/** The image that this process runs from. Its files are mounted in a new place at every start. */
export function ownAppImage(): string | null {
  const { APPIMAGE, APPDIR } = process.env;
  // A terminal that is itself an AppImage passes these two on.
  return APPIMAGE && APPDIR && isInside(APPDIR, process.execPath) ? APPIMAGE : null;
}

// Resolved once: opening the sandbox changes the working directory.
const launchDirectory = process.cwd();

export function fromLaunchDirectory(path: string): string {
  return resolve(launchDirectory, path);
}

export function belayHome(): string {
  return fromLaunchDirectory(process.env.BELAY_HOME || envPaths('belay', { suffix: '' }).data);
}

export function makePrivateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

export function projectsFolder(): string {
  return join(belayHome(), 'projects');
}

export function projectFolder(repo: string): string {
  const digest = createHash('sha256').update(repo).digest('hex').slice(0, 8);
  return join(projectsFolder(), `${slug(basename(repo))}-${digest}`);
}

export function campaignsFolder(project: string): string {
  return join(project, 'campaigns');
}

export function stoppedFlag(repo: string, track: string): string {
  return join(projectFolder(repo), `${slug(track)}.STOPPED`);
}

export type CampaignFiles = Readonly<
  Record<
    'folder' | 'ledger' | 'state' | 'lease' | 'inbox' | 'output' | 'transcript' | 'closingReport' | 'bundle' | 'draft',
    string
  >
>;

export function campaignFiles(folder: string): CampaignFiles {
  return {
    folder,
    ledger: join(folder, 'ledger.jsonl'),
    state: join(folder, 'state.json'),
    lease: join(folder, 'lease'),
    inbox: join(folder, 'inbox'),
    output: join(folder, 'output'),
    transcript: join(folder, 'transcript.jsonl'),
    closingReport: join(folder, 'report.md'),
    draft: join(folder, 'draft-plan.md'),
    bundle: join(folder, 'branch.bundle'),
  };
}
