import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { tickTasks } from '#shared/schemas/track.ts';
import { installed } from '../platform/installation.ts';
import { readTasks, readTrack } from './read.ts';

test('a track is named after its folder, and its spec follows no link out of the repository', () => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'belay-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const track = join(folder, 'repo', 'specs', 'login');
  mkdirSync(track, { recursive: true });
  writeFileSync(join(track, 'tasks.md'), '- [ ] Log in\n');
  writeFileSync(join(track, 'spec.md'), 'Users log in.\n');
  writeFileSync(join(folder, 'secret'), 'private');
  symlinkSync(join(folder, 'secret'), join(track, 'design.md'));
  expect(readTrack(join(folder, 'repo'), join(track, 'tasks.md'))).toMatchObject({
    name: 'login',
    path: 'specs/login/tasks.md',
    spec: 'Users log in.',
  });
});

// Plans from public projects. They are not ours to ship, so these cases exist only where the folder does.
const samples = installed('..', 'shared', 'plans');
const table = existsSync(samples) ? readFileSync(join(samples, 'expected.tsv'), 'utf8') : '';

for (const [file, total, done] of table
  .trim()
  .split('\n')
  .slice(1)
  .map((row) => row.split('\t'))) {
  test(`${file} has ${total} tasks, ${done} of them done, and all can be ticked`, () => {
    const plan = readFileSync(join(samples, file), 'utf8');
    const counts = (text: string) => {
      const tasks = readTasks(text, file);
      return [tasks.length, tasks.filter((task) => task.done).length].map(String);
    };
    expect(counts(plan)).toEqual([total, done]);
    expect(counts(tickTasks(plan, readTasks(plan, file)))).toEqual([total, total]);
  });
}
