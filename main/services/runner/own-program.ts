import { dirname, relative } from 'node:path';
import { installed, ownAppImage } from '#main/system/platform/installation.ts';

/** The command line for one of Belay's own programs. Under Electron it needs `ELECTRON_RUN_AS_NODE`. */
export function ownProgram(name: 'runner' | 'lander' | 'slurm-node'): [string, ...string[]] {
  const script = installed('out', 'main', `${name}.js`);
  const image = ownAppImage();
  if (!image) return [process.execPath, script];
  // An AppImage is unmounted when its app quits, so a program that outlives the app mounts the image for itself.
  const inImage = JSON.stringify(relative(dirname(process.execPath), script));
  const load = `import(url.pathToFileURL(path.resolve(process.execPath, '..', ${inImage})))`;
  // Unless it sees that flag, the image's launcher may put it first, where Node would refuse it.
  return [image, '--eval', load, '--', '--no-sandbox'];
}
