import { resolve } from 'node:path';

// The folder in which Belay was started. It is read once, since opening the sandbox changes the working directory.
const launchDirectory = process.cwd();

export function fromLaunchDirectory(path: string): string {
  return resolve(launchDirectory, path);
}
