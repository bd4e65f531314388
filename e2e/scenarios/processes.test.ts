import { execa } from 'execa';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { root } from '../support/project.ts';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { quote } from 'shell-quote';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { rehearseWalls } from '#main/runtime/workspace/canary.ts';
import { numberedWorkspace } from '#main/runtime/workspace/layout.ts';
import { spawnReaped, withoutStrayDescriptors } from '#main/system/platform/processes.ts';

test('Belay’s programs start through bash, except on Windows', () => {
  expect(withoutStrayDescriptors(['node', 'a b.js'], 'win32')).toEqual(['node', 'a b.js']);
  expect(withoutStrayDescriptors(['node', 'a b.js'], 'darwin')).toMatchObject({ 0: 'bash', 5: 'node', 6: 'a b.js' });
});

describe.skipIf(process.platform === 'win32')('without a PID namespace', () => {
  const place = { cwd: tmpdir(), env: process.env };
  // One child in the command's group, and one in a group of its own, as agents start their tools.
  const family = `bash -c 'sleep 200 & one=$!; set -m; sleep 200 & echo $$ $one $!; wait'`;
  const pidsFrom = async ({ stdout }) =>
    String((await once(stdout, 'data'))[0])
      .trim()
      .split(' ');
  const living = async (pids: string[]) =>
    (await execa('ps', ['-o', 'stat=', '-p', pids.join()], { reject: false, lines: true })).stdout.filter(
      (state) => !state.trim().startsWith('Z'),
    ).length;
  const allEnd = (pids: string[]) => expect.poll(() => living(pids), { timeout: 30_000 }).toBe(0);

  test('input and the exit code pass through, and what a command leaves behind is ended', async () => {
    const child = spawnReaped(`bash -c 'cat; sleep 200 & echo $!; exit 7'`, place);
    child.stdin.end('typed ');
    const [output, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);
    expect([code, output]).toEqual([7, expect.stringMatching(/^typed \d+\n$/)]);
    await allEnd([output.trim().split(' ')[1]]);
  });

  test('killing a command ends its descendants, in other groups too', async () => {
    const child = spawnReaped(family, place);
    const pids = await pidsFrom(child);
    expect(await living(pids)).toBe(3);
    child.kill('SIGKILL');
    await allEnd(pids);
  });

  test('so does killing Belay', async () => {
    const program = `import { spawnReaped } from ${JSON.stringify(join(root, 'main/system/platform/processes.ts'))};
      spawnReaped(${JSON.stringify(family)}, { cwd: '/', env: process.env }).stdout.pipe(process.stdout);`;
    const belay = execa(process.execPath, ['--import=tsx', '--input-type=module', '-e', program], { reject: false });
    const pids = await pidsFrom(belay);
    expect(await living(pids)).toBe(3);
    belay.kill('SIGKILL');
    await allEnd(pids);
  });

  test('a daemon survives, but cannot keep its command from ending', async () => {
    const child = spawnReaped(`bash -c 'set -m; sleep 200 & echo $!'`, place);
    const [pids] = await Promise.all([pidsFrom(child), once(child, 'close')]);
    expect(await living(pids)).toBe(1);
    process.kill(Number(pids[0]));
  });

  test('the canary reports that, so the wall is never claimed', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'belay-reaper-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    vi.stubEnv('BELAY_HOME', join(folder, 'state'));
    const workspace = numberedWorkspace(join(folder, 'repo'), 1);
    mkdirSync(workspace.scratch, { recursive: true });
    const launch = async (_, script, { args }) =>
      spawnReaped(quote(['bash', '-c', script, 'belay', ...args]), {
        cwd: folder,
        env: { PATH: process.env.PATH },
      });
    const walls = await rehearseWalls({ launch }, { env: { TMPDIR: folder } }, workspace);
    expect(walls.process_lifetime).toBe(false);
  });
});
