import { execa } from 'execa';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { getPriority, tmpdir } from 'node:os';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import which from 'which';
import { spawnReaped } from '#main/system/platform/processes.ts';
import { systemFolders } from '#main/system/sandbox/mounts.ts';
import { openSandbox } from '#main/system/sandbox/native.ts';
import { defaultLimits } from '#main/system/sandbox/resources/limits.ts';
import { enforceLimits } from '#main/system/sandbox/resources/watch.ts';
import { runInSandbox } from '#main/system/sandbox/run.ts';
import { cli, Project, promptsOf, transcriptOf } from '../support/project.ts';
import { costing, experiments, research, researchProject } from '../support/research.ts';
import { ProjectOnSmallDisk } from '../support/small-disk.ts';
import { honest, sourceFor } from '../support/starter-files.ts';

// Every load here is bounded: it takes a little more than its limit, and then waits to be ended.

const MB = 1024 ** 2;
const node = (code: string) => quote([process.execPath, '-e', code]);
const hold = (megabytes: number) =>
  node(`globalThis.held = Buffer.alloc(${megabytes * MB}, 1); setTimeout(() => {}, 1e5)`);
const low = Math.min(19, getPriority() + 5);
// Enough time for several of Belay's looks, where the right result is that nothing happens.
const linger = 'sleep 1';

describe('one sandbox', { tags: 'slow' }, () => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'belay-resources-')));
  const policy = {
    cwd: folder,
    read: [...systemFolders, process.execPath],
    write: [folder],
    readOnly: [],
    hidden: [],
    hosts: [],
    env: { PATH: '/usr/bin:/bin', TMPDIR: folder },
  };
  let sandbox;
  const run = (script: string, limits = {}) =>
    runInSandbox(sandbox, { ...policy, limits: { memoryBytes: 128 * MB, ...limits } }, script);
  beforeAll(async () => void (sandbox = await openSandbox()));
  afterAll(async () => {
    await sandbox[Symbol.asyncDispose]();
    rmSync(folder, { recursive: true });
  });

  test.for([
    ['one process', hold(160)],
    ['several that are each within it', `${hold(50)} & ${hold(50)} & ${hold(50)}`],
    ['a daemon', `(setsid ${hold(160)} &); sleep 100`],
    ['files in memory', `for to in /tmp /dev/shm /var; do head -c 30M /dev/zero >$to/a; done; ${hold(50)}`],
  ])('is ended when its memory is taken by %s', async ([, script]) => {
    expect(await run(script)).toMatchObject({ exitCode: null, timedOut: false, overrun: { resource: 'memory' } });
  });

  test.for([
    [
      'addresses that are only reserved',
      node(
        `globalThis.held = Array.from({ length: 8 }, () => new WebAssembly.Memory({ initial: 16384 })); setTimeout(() => {}, 1000)`,
      ),
    ],
    [
      'pages that forked processes share',
      `held=$(head -c 16M /dev/zero | tr '\\0' a); for n in {1..16}; do (${linger}; true) & shells+=($!); done; wait "\${shells[@]}"`,
    ],
    ['a file on disk', `head -c 160M /dev/zero >big; ${linger}; rm big`],
  ])('is not charged for %s', async ([, script]) => {
    expect(await run(script)).toEqual({ exitCode: 0, timedOut: false, tail: '' });
  });

  test.runIf(which.sync('java', { nothrow: true }))(
    'runs a JVM whose heap may outgrow the limit',

    async () => {
      const { exitCode, tail } = await run('java -Xmx16g -version', { memoryBytes: 256 * MB });
      expect([exitCode, tail]).toEqual([0, expect.stringContaining('Runtime Environment')]);
    },
  );

  test('has a quarter of its memory for each folder in memory, and cannot fill /dev', async () => {
    const { tail } = await run(
      'for to in /tmp /dev/shm /var /dev; do head -c 40M /dev/zero >$to/a; stat -c %s $to/a || echo none; rm $to/a; done 2>/dev/null',
    );
    expect(tail.trim().split('\n')).toEqual([...Array(3).fill(String(32 * MB)), 'none']);
  });

  test.for([
    ['processes', 'for n in {1..60}; do sleep 100 & done; wait'],
    ['threads', `UV_THREADPOOL_SIZE=40 ${node('fs.stat(".", () => setTimeout(() => {}, 1e5))')}`],
  ])('is ended for too many %s', async ([, script]) => {
    expect(await run(script, { processes: 48 })).toMatchObject({ exitCode: null, overrun: { resource: 'processes' } });
  });

  test('is the first that the kernel would kill, and has System V memory of its own', async () => {
    const { tail } = await run('cat /proc/self/oom_score_adj; readlink /proc/self/ns/ipc');
    const [score, namespace] = tail.split('\n');
    expect([score, namespace]).toEqual(['1000', expect.stringMatching(/^ipc:/)]);
    expect(namespace).not.toBe((await execa('readlink', ['/proc/self/ns/ipc'])).stdout);
  });

  test.runIf(existsSync('/proc/self/autogroup'))('gives way to other sessions too', async () => {
    const { exitCode } = await run('until grep -q "nice 5" /proc/self/autogroup; do sleep 0.05; done');
    expect(exitCode).toBe(0);
  });

  test.for([
    ['memory', `(${hold(160)} &); sleep 100`, { memoryBytes: 128 * MB }],
    ['processes', 'set -m; for n in {1..30}; do sleep 100 & done; wait', { processes: 24 }],
  ])('on macOS, `ps` shows that it is past its %s', async ([resource, script, limits]) => {
    const started = spawnReaped(quote(['bash', '-c', script]), { cwd: folder, env: policy.env });
    const child = enforceLimits(started, { ...defaultLimits(), ...limits }, [], 'darwin');
    await once(child, 'close');
    expect(child.overrun.resource).toBe(resource);
  });
});

const pastMemory = /ended because it used more than the 0\.25 GB of memory that `memory_gb` allows/;
const limited = { 'belay.toml': '[limits]\nmemory_gb = 0.25\n' };
const failures = (rows) => rows.filter(({ type }) => type === 'step_failed');

describe('a campaign', () => {
  test('goes on after the agent’s own command is ended, and tells the agent why', { tags: 'slow' }, async () => {
    await using project = new Project(limited);
    const write = { 'src/one.js': sourceFor('one') };
    project.script({ ...honest(1, 'one'), 'green 1': { first: { write, sh: hold(300) } } });
    const { proofs, json, rows } = await project.run();
    expect([proofs, failures(rows)]).toEqual([['proven'], []]);
    expect(promptsOf(json).map((text) => /Your sandbox was ended.*0\.25 GB of memory/s.test(text))).toEqual([
      false,
      false,
      true,
    ]);
    expect(rows.find(({ outcome }) => outcome === 'error').error).toMatch(pastMemory);
  });

  test('tells the agent of a command that ran away between its turns', { tags: 'slow' }, async () => {
    // The runaway waits for the red gate to begin, and that gate waits for its sandbox to end.
    const wait = 'if [ -e test/one.test.js ] && [ ! -e src/one.js ]; then touch go.tmp; flock held.tmp true; fi';
    await using project = new Project({
      '.gitignore': '*.tmp\n',
      'belay.toml': `test = '${wait}; node --test'\n${limited['belay.toml']}`,
    });
    const turns = honest(1, 'one');
    const background = `exec 4>held.tmp; flock 4; touch ready.tmp; until [ -e go.tmp ]; do sleep 0.05; done; ${hold(300)}`;
    project.script({ ...turns, 'red 1': { ...turns['red 1'], background, wait: 'ready.tmp' } });
    const { proofs, json } = await project.run();
    expect([proofs, promptsOf(json).at(-1)]).toEqual([['proven'], expect.stringContaining('Your sandbox was ended')]);
  });

  test('gives up with the remedy when every try runs away', { tags: 'slow' }, async () => {
    await using project = new Project(limited);
    project.script({ red: { sh: hold(300) } });
    const { exitCode, json } = await project.run();
    expect([exitCode, json.signal]).toEqual([3, 'agent_error']);
    expect(json.reason).toMatch(/higher `memory_gb` in config.toml.*0\.25 GB/s);
  });

  test('fails the gate whose tests run away, and tells the agent why', { tags: 'slow' }, async () => {
    await using project = new Project(limited);
    const leak = `${sourceFor('one')}globalThis.held = Buffer.alloc(${300 * MB}, 1);\nsetTimeout(() => {}, 1e5);\n`;
    project.script({ ...honest(1, 'one'), 'green 1 1': { write: { 'src/one.js': leak } } });
    const { proofs, json, rows } = await project.run();
    expect([proofs, failures(rows).length]).toEqual([['proven'], 1]);
    expect(promptsOf(json).at(-1)).toMatch(pastMemory);
  });

  test('runs agents and tests at low priority, and measurements not', { tags: 'slow' }, async () => {
    const bench = { 'bench.sh': `test $(nice) = ${getPriority()} && . src/cost.sh\n` };
    await using project = researchProject({ experiments: 1 }, bench, { test: `test $(nice) = ${low}` });
    project.script(experiments({ ...costing(50), sh: 'echo "niceness $(nice)"' }));
    const { verdicts, json } = await research(project);
    expect(verdicts).toEqual(['keep']);
    expect(JSON.stringify(transcriptOf(json))).toContain(`niceness ${low}`);
  });
});

describe('a disk of 200 MB, of which 10 must stay free', { tags: 'slow' }, () => {
  const fill = (path: string) => `head -c 193M /dev/zero >${path}; sleep 100`;
  const deleted = /had less than 10 MB free\. Belay deleted the large files that it wrote: .*big\.log/;

  test('the agent fills it: its sandbox is ended, the file is deleted, and its work is kept', async () => {
    await using project = new ProjectOnSmallDisk();
    await project.mount(`${project.repo}.belay`, 200);
    const write = { 'src/one.js': sourceFor('one') };
    project.script({ ...honest(1, 'one'), 'green 1': { first: { write, sh: fill('big.log') } } });
    const { proofs, json } = await project.run();
    expect([proofs, promptsOf(json).at(-1)]).toEqual([['proven'], expect.stringMatching(deleted)]);
    expect(readdirSync(project.seen(`${project.repo}.belay/w1`))).not.toContain('big.log');
  });

  test('the tests fill it: the gate fails, and the next try has room', async () => {
    const script = `if grep -qs flood src/one.js; then ${fill('"$TMPDIR/big.log"')}; fi; node --test`;
    await using project = new ProjectOnSmallDisk({ 'belay.toml': `test = '${script}'` });
    await project.mount(`${project.repo}.belay`, 200);
    project.script({ ...honest(1, 'one'), 'green 1 1': { write: { 'src/one.js': sourceFor('flood') } } });
    const { proofs, json } = await project.run();
    expect([proofs, promptsOf(json).at(-1)]).toEqual([['proven'], expect.stringMatching(deleted)]);
  });

  test('setup fills it: nothing is deleted, and nobody is blamed', async () => {
    await using project = new ProjectOnSmallDisk({ 'belay.toml': `setup = '${fill('"$HOME/big.log"')}'` });
    await project.mount(`${project.repo}.belay`, 200);
    const { json, rows } = await project.run();
    expect([json.signal, failures(rows)]).toEqual(['environment', []]);
    expect(json.reason).toMatch(/less than 10 MB free\. Free some space/);
  });

  test('it is below the floor from the start: small work is still done', async () => {
    await using project = new ProjectOnSmallDisk();
    await project.mount(`${project.repo}.belay`, 200);
    project.write({ [project.seen(`${project.repo}.belay/other`)]: Buffer.alloc(192 * MB) });
    const turns = honest(1, 'one');
    project.script({ ...turns, 'green 1': { ...turns['green 1'], sh: linger } });
    const { proofs, rows } = await project.run();
    expect([proofs, rows.filter(({ outcome }) => outcome === 'error')]).toEqual([['proven'], []]);
  });
});

test('the limits hold for a user who is not root', { tags: 'slow' }, async () => {
  await using project = new Project(limited);
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : null;
  if (user) await execa('chown', ['-hR', '65534:65534', project.folder]);
  // No one process is past the limit, and the files show only from inside the sandbox.
  const script = `nice; ulimit -Hu; for to in /tmp /dev/shm /var; do head -c 60M /dev/zero >$to/a; done; ${hold(100)}`;
  const options = { cwd: project.repo, env: project.env, extendEnv: false, reject: false, ...user };
  const { exitCode, stdout, stderr } = await execa(
    process.execPath,
    [cli, 'exec', '--', 'bash', '-c', script],
    options,
  );
  if (user) await execa('chown', ['-hR', '0:0', project.folder]);
  expect([exitCode, stderr]).toEqual([137, expect.stringMatching(pastMemory)]);
  const [niceness, mostProcesses] = stdout.split('\n').map(Number);
  expect(niceness).toBe(low);
  expect(mostProcesses).toBeLessThanOrEqual(defaultLimits().processes * 1.25);
});
