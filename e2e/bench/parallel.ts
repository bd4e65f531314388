import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Campaign } from '#shared/ledger/summary.ts';
import { tracksNamed } from '../support/night.ts';
import { Project, readLines } from '../support/project.ts';
import { sourceFor } from '../support/starter-files.ts';
import { timed, type Row } from './rows.ts';

const names = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];

export async function parallel(): Promise<Row[]> {
  const tracks = tracksNamed(...names, 'alone');
  await using project = new Project(tracks.files);
  project.configure({ night: { parallel: names.length } });
  project.script(tracks.turns);
  const aloneMs = await timed(() => project.belay('run', 'alone'));

  // No first turn ends before all eight have begun, so they really do overlap.
  project.script(tracks.held(project));
  let campaigns: Campaign[] = [];
  const togetherMs = await timed(async () => {
    const runners = names.map((name) => project.spawn('run', name, '--json'));
    const atWork = runners.map(
      (runner) =>
        new Promise((resolve) => {
          runner.stderr.on('data', (text) => /writing tests/.test(text) && resolve(text)).on('close', resolve);
        }),
    );
    await Promise.all(atWork);
    for (const name of names) tracks.release(project, name);
    campaigns = (await Promise.all(runners)).map(({ stdout }) => JSON.parse(stdout));
  });

  let right = 0;
  for (const campaign of campaigns) if (await finishedRight(project, campaign)) right++;
  const workspaces = new Set(campaigns.map(({ workspace }) => workspace)).size;
  return [
    {
      work: 'Eight campaigns at once, with a scripted agent',
      measured: `${right} of ${names.length} right, in ${workspaces} workspaces`,
      beside: `${(togetherMs / aloneMs).toFixed(1)}× the time of one`,
      target: 'all finish right',
      met: right === names.length && workspaces === names.length,
    },
  ];
}

/** Proven, with a whole ledger, and with its own work and nobody else's on its branch and in its workspace. */
async function finishedRight(project: Project, { id, name, status, branch, tasks, ledger, workspace }: Campaign) {
  if (status !== 'ready') return false;
  await project.belay('review', id);
  const files = [`specs/${name}/tasks.md`, `src/${name}.js`, `test/${name}.test.js`];
  return (
    tasks.map(({ proof }) => proof).join() === 'proven' &&
    project.git('diff', '--name-only', `trunk...${branch}`) === files.join('\n') &&
    project.git('show', `${branch}:src/${name}.js`) === sourceFor(name).trim() &&
    readdirSync(join(workspace, 'src')).toSorted().join() === `${name}.js,zero.js` &&
    readLines(ledger).every(({ seq }, index) => seq === index + 1)
  );
}
