import { dirname, relative } from 'node:path';
import { isInside } from '../store/files.ts';
import { installed } from '../store/paths.ts';

/** The command line for one of Belay's own programs. Under Electron it needs `ELECTRON_RUN_AS_NODE`. */
export function ownProgram(name: 'runner' | 'lander'): [string, ...string[]] {
  const script = installed('out', 'main', `${name}.js`);
  const { APPIMAGE, APPDIR } = process.env;
  // A terminal that is itself an AppImage passes these two on.
  if (!APPIMAGE || !APPDIR || !isInside(APPDIR, process.execPath)) return [process.execPath, script];
  // An AppImage is unmounted when its app quits, so a program that outlives the app mounts the image for itself.
  const inImage = JSON.stringify(relative(dirname(process.execPath), script));
  const load = `import(url.pathToFileURL(path.resolve(process.execPath, '..', ${inImage})))`;
  // Unless it sees that flag, the image's launcher may put it first, where Node would refuse it.
  return [APPIMAGE, '--eval', load, '--', '--no-sandbox'];
}
