import envPaths from 'env-paths';
import { createHash } from 'node:crypto';
import { basename, join } from 'node:path';
import { slug } from '#shared/text.ts';
import { fromLaunchDirectory } from '../platform/launch-directory.ts';

export function belayHome(): string {
  return fromLaunchDirectory(process.env.BELAY_HOME || envPaths('belay', { suffix: '' }).data);
}

export function projectsFolder(): string {
  return join(belayHome(), 'projects');
}

export function projectFolder(repo: string): string {
  const digest = createHash('sha256').update(repo).digest('hex').slice(0, 8);
  return join(projectsFolder(), `${slug(basename(repo))}-${digest}`);
}
