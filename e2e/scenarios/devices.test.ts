import { chmodSync, closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Project } from '../support/project.ts';
import { honest } from '../support/starter-files.ts';

// These stand in for a GPU: the minimal /dev has neither, and opening them does nothing.
const [node, nodeInFolder] = ['/dev/fuse', '/dev/net/tun'];
const report = 'for path; do (exec 3<>"$path" && [ -c "$path" ]) 2>/dev/null && echo "$path"; done; true';

function opens(path: string) {
  try {
    closeSync(openSync(path, 'r+'));
    return true;
  } catch {
    return false;
  }
}

describe.skipIf(![node, nodeInFolder].every(opens))('with devices to grant', () => {
  test(
    'a device opens in the sandbox only once it is granted, by a glob or by its folder',
    { tags: 'slow' },
    async () => {
      await using project = new Project({}, "it's a repo");
      const opened = async () =>
        (await project.spawn('exec', '--', 'bash', '-c', report, '-', node, nodeInFolder)).stdout;
      expect(await opened()).toBe('');
      project.configure({}, { devices: ['/dev/fus*'] });
      expect(await opened()).toBe(node);
      project.configure({}, { devices: ['/dev/net/'] });
      expect(await opened()).toBe(nodeInFolder);
    },
  );

  test(
    'the agent and the commands that judge it both get the device, behind every wall',
    { tags: 'slow' },
    async () => {
      await using project = new Project({ 'belay.toml': `checks = ["test -c ${node}"]` });
      project.configure({}, { devices: [node] });
      const turns = honest(1, 'one');
      project.script({
        ...turns,
        'green 1': { sh: `test -c ${node} && echo 'export const value = "one";' > src/one.js` },
      });
      const { proofs, rows } = await project.run();
      expect(proofs).toEqual(['proven']);
      expect(Object.values(rows.findLast((row) => row.sandbox).sandbox.walls)).not.toContain(false);
    },
  );

  test('the variables that choose a GPU come only with the grant, and the kernel’s files are there', async () => {
    await using project = new Project();
    Object.assign(project.env, { CUDA_VISIBLE_DEVICES: '', ROCR_VISIBLE_DEVICES: '1', LD_LIBRARY_PATH: '/usr/lib/x' });
    const script = `echo "\${CUDA_VISIBLE_DEVICES-unset},\${ROCR_VISIBLE_DEVICES-unset},\${LD_LIBRARY_PATH-unset}"
      ls -d /sys/class /proc/driver /etc/ld.so.cache /dev/shm | wc -l`;
    const seen = async () => (await project.spawn('exec', '--', 'bash', '-c', script)).stdout;
    expect(await seen()).toBe('unset,unset,unset\n4');
    project.configure({}, { devices: [node] });
    expect(await seen()).toBe(',1,/usr/lib/x\n4');
  });
});

test('a library path never reaches the programs that build the sandbox from outside it', async () => {
  await using project = new Project();
  const [tools, seen] = [join(project.folder, 'tools'), join(project.folder, 'seen')];
  const bwrap = `#!/bin/bash\n[ -z "$BELAY_SCRIPT" ] || echo "\${LD_LIBRARY_PATH-unset}" >'${seen}'\nPATH=/usr/local/bin:/usr/bin:/bin exec bwrap "$@"\n`;
  project.write({ [join(tools, 'bwrap')]: bwrap });
  chmodSync(join(tools, 'bwrap'), 0o755);
  // An empty entry, as a trailing colon leaves, means the current folder: for them, the work tree.
  Object.assign(project.env, { PATH: `${tools}:${project.env.PATH}`, LD_LIBRARY_PATH: '/usr/lib/x:' });
  project.configure({}, { env: ['LD_LIBRARY_PATH'] });
  const { stdout } = await project.spawn('exec', '--', 'printenv', 'LD_LIBRARY_PATH');
  expect([stdout, project.read(seen)]).toEqual(['/usr/lib/x:', 'unset\n']);
});

test('a device that is not there stops a campaign before it starts', async () => {
  await using project = new Project();
  project.configure({}, { devices: ['/dev/belay-no-such-gpu*'] });
  const { exitCode, json } = await project.run();
  expect([exitCode, json.error.code]).toEqual([2, 'bad_settings']);
  expect(json.error.message).toMatch(/config\.toml: devices: "\/dev\/belay-no-such-gpu\*" matches no device.*driver/);
  expect((await project.belay('status')).json).toEqual([]);
});

test('a repository cannot grant itself a device', async () => {
  await using project = new Project({ 'belay.toml': `devices = ["${node}"]` });
  const { exitCode, json } = await project.run();
  expect([exitCode, json.error.message]).toEqual([2, expect.stringMatching(/devices.*A repository cannot set that/)]);
});
