// A fixture is what a release left on disk (the repository, its workspaces and Belay's home), and what it said of that.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Project, root } from '../project.ts';

export interface Fixture {
  /** What the release's `status --json` printed. */
  status: { id: string; ledger: string; workspace: string; status: string; tasks: { commit: string | null }[] }[];
  /** What its API answered, in the order that it was asked. */
  answers: { call: string; input: object; value: unknown }[];
  files: Record<string, { mode: number } & ({ lines: string[] } | { base64: string } | { folder: true })>;
}

export const fixturesFolder = join(root, 'e2e', 'fixtures');

/** Each placeholder in a fixture, with what it stands for in this project. */
export const placeholdersOf = (project: Project) =>
  Object.entries({
    // Not imported from the product, so that a build which looks for a project's folder elsewhere fails the tests.
    '{digest}': createHash('sha256').update(project.repo).digest('hex').slice(0, 8),
    '{folder}': project.folder,
    '{belay}': root,
  });

/** Replaces the project's files with those of a fixture such as `0.1.0/ready`. */
export function restore(project: Project, name: string): Fixture {
  const text = placeholdersOf(project).reduce(
    (all, [placeholder, value]) => all.replaceAll(placeholder, value),
    readFileSync(join(fixturesFolder, `${name}.json`), 'utf8'),
  );
  const fixture = JSON.parse(text) as Fixture;
  rmSync(project.repo, { recursive: true });
  for (const [relative, file] of Object.entries(fixture.files)) {
    const path = join(project.folder, relative);
    mkdirSync('folder' in file ? path : dirname(path), { recursive: true, mode: 0o700 });
    if ('lines' in file) writeFileSync(path, file.lines.join('\n'), { mode: file.mode });
    if ('base64' in file) writeFileSync(path, Buffer.from(file.base64, 'base64'), { mode: file.mode });
  }
  return fixture;
}
