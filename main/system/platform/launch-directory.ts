import { resolve } from 'node:path';

// Resolved once: opening the sandbox changes the working directory.
const launchDirectory = process.cwd();

export function fromLaunchDirectory(path: string): string {
  return resolve(launchDirectory, path);
}
