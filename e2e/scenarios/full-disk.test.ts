import { readdirSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { tracksNamed } from '../support/night.ts';
import { readLines, whenTrue } from '../support/project.ts';
import { ProjectOnSmallDisk } from '../support/small-disk.ts';
import { honest, planOf, planPath, sourceFor } from '../support/starter-files.ts';

const files = {
  'package.json': null,
  'belay.toml': `test = 'for t in test/*.test.js; do test -e src/$(basename $t .test.js).js || exit; done'`,
  [planPath]: planOf('Add one', 'Add two'),
};
const both = { ...honest(1, 'one'), ...honest(2, 'two') };
const disks = { workspace: (project) => `${project.repo}.belay`, state: (project) => project.belayHome };

/** Runs until the agent has written task 2's code, and lets that turn end once `meanwhile` is done. */
async function runAndThen(project, meanwhile: () => unknown) {
  const go = join(project.folder, 'script', 'go');
  const write = { 'src/two.js': sourceFor('two') };
  const sh = `until [ -e '${go}' ]; do sleep 0.05; done`;
  // Longer than the spare end of the ledger's last block, so that this turn's own row is the one that does not fit.
  project.script({ ...both, 'green 2': { write, sh, say: 'Done. '.repeat(2000) } });
  const runner = project.spawn('run', 'maths', '--json');
  await new Promise((resolve) =>
    runner.stderr.on('data', (text) => String(text).includes('Task 2: the agent is making') && resolve(text)),
  );
  const source = project.seen(`${project.repo}.belay/w1/src`);
  await whenTrue(source, () => readdirSync(source).includes('two.js'));
  await meanwhile();
  project.write({ [go]: '' });
  const { exitCode, stdout, stderr } = await runner;
  return { exitCode, stderr, json: JSON.parse(stdout) };
}

function expectNoVerdict(project, { exitCode, json, stderr }, folder: string) {
  expect([exitCode, json.status, json.signal]).toEqual([3, 'gave_up', 'environment']);
  expect(json.reason).toMatch(new RegExp(`The disk that holds ${folder}.* is full`));
  expect(json.failcount).toEqual({ red_phase_failures: 0, green_phase_failures: 0 });
  const rows = readLines(project.seen(json.ledger));
  expect(rows.filter(({ type, verdict }) => type === 'step_failed' || (verdict && verdict !== 'pass'))).toEqual([]);
  expect(stderr).toContain('TRACK ABORTED');
  expect(project.read(project.seen(json.report)).match(/^## /gm)).toHaveLength(7);
}

/** The agent does nothing more, so this passes only if its uncommitted work was kept. */
async function expectToFinish(project, turns = {}) {
  project.script(turns);
  const { json } = await project.belay('run', 'maths', '--resume');
  expect([json.status, ...json.tasks.map(({ proof }) => proof)]).toEqual(['ready', 'proven', 'proven']);
}

describe.for(Object.keys(disks))('the %s disk', (disk) => {
  test(
    'fills in a turn: it gives up with a report, will not resume while full, and then loses nothing',
    { tags: 'slow' },
    async () => {
      await using project = new ProjectOnSmallDisk(files);
      await project.mount(disks[disk](project));
      const ending = await runAndThen(project, () => project.fill());
      expectNoVerdict(project, ending, disks[disk](project));
      expect(readdirSync(project.seen(dirname(ending.json.report)))).toEqual(
        expect.arrayContaining(['maths.STOPPED', expect.stringMatching(/_full\.log$/)]),
      );

      project.fill();
      const refused = await project.belay('run', 'maths', '--resume');
      expect([refused.exitCode, refused.json.error.code]).toEqual([4, 'environment']);
      expect((await project.belay('status')).json).toMatchObject([{ status: 'gave_up', signal: 'environment' }]);
      project.free();
      await expectToFinish(project);
    },
  );

  test('is full from the start: it is refused, and leaves nothing in the way', { tags: 'slow' }, async () => {
    await using project = new ProjectOnSmallDisk(files);
    await project.mount(disks[disk](project));
    project.fill();
    const { exitCode, json } = await project.belay('run', 'maths');
    expect([exitCode, json.error.code]).toEqual([4, 'environment']);
    expect((await project.belay('status')).json).toEqual([]);
    project.free();
    await expectToFinish(project, both);
  });
});

test('a queued campaign whose slot comes on a full disk gives up, and can be resumed', { tags: 'slow' }, async () => {
  const tracks = tracksNamed('a', 'b');
  await using project = new ProjectOnSmallDisk({ ...files, ...tracks.files });
  await project.mount(disks.workspace(project));
  project.configure({ night: { parallel: 1 } });
  project.script(tracks.held(project));
  const [, { ledger }] = (await project.belay('run', 'a', 'b', '--detach')).json;
  project.fill();
  await project.belay('stop', 'a');
  await whenTrue(dirname(ledger), () => ['ended', 'refused'].includes(readLines(ledger).at(-1).type));
  expect(readLines(ledger).at(-1)).toMatchObject({ status: 'gave_up', signal: 'environment' });
  project.free();
  project.script(tracks.turns);
  // It returns once the runner has gone.
  await project.belay('stop', 'b');
  expect((await project.belay('run', 'b', '--resume')).json.status).toBe('ready');
});

test('tests that fail for want of room, in words of their own, are not red', { tags: 'slow' }, async () => {
  const settings = `test = 'if [ -e test/one.test.js ]; then cat /dev/zero >"$TMPDIR/big" 2>&-; echo Oops; exit 1; fi'`;
  await using project = new ProjectOnSmallDisk({ ...files, 'belay.toml': settings });
  await project.mount(disks.workspace(project));
  project.script(both);
  const ending = await project.belay('run', 'maths');
  expectNoVerdict(project, ending, disks.workspace(project));
  expect(ending.stderr).not.toContain('gate red');
});

test('when even the reserved room is taken, the report goes to the temporary folder', { tags: 'slow' }, async () => {
  await using project = new ProjectOnSmallDisk(files);
  await project.mount(project.belayHome);
  // Stands for another program that goes on writing: it takes the room in the instant that the runner gives it up.
  const rival = join(project.folder, 'rival.mjs');
  project.write({
    [rival]: `
      import fs from 'node:fs';
      import { syncBuiltinESMExports } from 'node:module';
      const { closeSync } = fs;
      const filler = process.env.BELAY_HOME + '/filler';
      fs.closeSync = (fd) => {
        const { nlink } = fs.fstatSync(fd);
        closeSync(fd);
        try {
          if (nlink === 0 && fs.existsSync(filler)) fs.appendFileSync(filler, Buffer.alloc(2 ** 23));
        } catch {}
      };
      syncBuiltinESMExports();`,
  });
  Object.assign(project.env, { NODE_OPTIONS: `--import=${pathToFileURL(rival).href}`, TMPDIR: project.folder });
  const ending = await runAndThen(project, () => project.fill());
  expectNoVerdict(project, ending, project.belayHome);
  expect(dirname(dirname(ending.json.report))).toBe(project.folder);
  expect((await project.belay('status')).json).toMatchObject([{ status: 'interrupted' }]);
  project.free();
  await expectToFinish(project);
});

test(
  'a disk that fills while a merge lands is named, and the checkout is left as it was',
  { tags: 'slow' },
  async () => {
    await using project = new ProjectOnSmallDisk({ ...files, [planPath]: planOf('Add one') });
    // Small as an object, and too large for the disk as a file.
    const sh = 'yes | head -c 5000000 >yes.txt';
    project.script({ ...honest(1, 'one'), 'green 1': { write: { 'src/one.js': sourceFor('one') }, sh } });
    await project.mount(project.repo);
    const { id } = (await project.run()).json;
    const disk = project.seen(project.repo);
    const state = () => [
      readdirSync(disk),
      readdirSync(join(disk, '.git')).filter((name) => /lock|belay$/.test(name)),
      project.read(join(disk, '.git/refs/heads/trunk')),
    ];
    const refused = async () => {
      const before = state();
      const { exitCode, json } = await project.belay('merge', id);
      expect([exitCode, json.error.code, ...state()]).toEqual([4, 'environment', ...before]);
      expect(json.error.message).toMatch(`The disk that holds ${project.repo}`);
      expect(json.error.message).toMatch('is full. Nothing has been changed.');
    };

    // First with no room even to fetch the branch, and then with room for all but the last file.
    project.fill();
    await refused();
    truncateSync(join(disk, 'filler'), 4 * 1024 ** 2);
    await refused();
    project.free();
    expect((await project.belay('merge', id)).json.status).toBe('merged');
  },
);
