import { posix } from 'node:path';
import type { ProjectFiles } from '../files/project-files.ts';

// A project may be one folder of its repository. Git's paths start at the top, and those of its commands at that folder.

export function isInFolder(folder: string | undefined, path: string): boolean {
  return !folder || path.startsWith(`${folder}/`);
}

/** A path of the repository, as the project's commands would write it. */
export function fromFolder(folder: string | undefined, path: string): string {
  return folder ? posix.relative(`/${folder}`, `/${path}`) : path;
}

/** A path of the project, as git would write it. */
export function fromTop(folder: string | undefined, path: string): string {
  return folder ? posix.join(folder, path) : path;
}

/** The project's own files, as if its folder were the top. */
export function filesIn(files: ProjectFiles, folder: string | undefined): ProjectFiles {
  if (!folder) return files;
  return {
    paths: files.paths.filter((path) => isInFolder(folder, path)).map((path) => path.slice(folder.length + 1)),
    read: (path) => files.read(fromTop(folder, path)),
  };
}
