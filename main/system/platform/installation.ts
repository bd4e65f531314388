import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { isInside } from './folders.ts';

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
