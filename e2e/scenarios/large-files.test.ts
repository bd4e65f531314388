import { createHash, randomBytes } from 'node:crypto';
import { readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';
import { inSandbox, runAndMerge, saidBy, uninstall } from '../support/repositories.ts';
import { honest } from '../support/starter-files.ts';

const digest = (bytes) => createHash('sha256').update(bytes).digest('hex');
const model = randomBytes(300_000);
const added = Buffer.alloc(5_000_000, 'y\n');
const addLargeFile = {
  ...honest(1, 'one'),
  'green 1': { ...honest(1, 'one')['green 1'], sh: 'yes | head -c 5000000 > "new é.bin"; git status --short' },
};

function withLfs() {
  const project = new Project();
  project.git('lfs', 'install');
  project.git('lfs', 'track', '*.bin');
  project.commit({ 'model.bin': model, 'belay.toml': `checks = ["sha256sum model.bin | grep ${digest(model)}"]` });
  return project;
}

function expectArrived(project) {
  expect(digest(readFileSync(join(project.repo, 'new é.bin')))).toBe(digest(added));
  expect(project.git('show', 'HEAD:new é.bin')).toContain(`oid sha256:${digest(added)}`);
  expect([project.git('status', '--short'), project.git('lfs', 'fsck')]).toEqual(['', 'Git LFS fsck OK']);
}

test(
  'the workspace has the real bytes, and the agent’s large file arrives in the merge',
  { tags: 'slow' },
  async () => {
    await using project = withLfs();
    project.script(addLargeFile);
    const campaign = await runAndMerge(project);
    expectArrived(project);
    expect(saidBy(campaign)).not.toMatch(/model\.bin|fatal|error/);
    const id = digest(model);
    expect(statSync(join(project.repo, '.git/lfs/objects', id.slice(0, 2), id.slice(2, 4), id)).nlink).toBe(1);
  },
);

test(
  'it arrives after the workspace has been deleted, and the gates see it on a base that has moved',
  { tags: 'slow' },
  async () => {
    await using project = withLfs();
    project.write({ 'belay.toml': `checks = ["! grep -l oid *.bin"]` });
    project.script(addLargeFile);
    const { json } = await project.run();
    rmSync(`${project.repo}.belay`, { recursive: true });
    project.commit({ 'later.bin': randomBytes(2000) });
    expect((await project.belay('merge', json.id)).json).toMatchObject({ status: 'merged' });
    expectArrived(project);
  },
);

test(
  'an edited large file shows in the agent’s git status, and one that was never downloaded stays a pointer',
  { tags: 'slow' },
  async () => {
    await using project = withLfs();
    project.commit({
      'remote.bin': `version https://git-lfs.github.com/spec/v1\noid sha256:${'a'.repeat(64)}\nsize 9\n`,
    });
    const script = 'printf x | dd of=model.bin conv=notrunc status=none; git status --short; tail -1 remote.bin';
    expect(await inSandbox(project, script)).toBe(' M model.bin\nsize 9');
  },
);

test('a pointer that the agent made up is not merged', { tags: 'slow' }, async () => {
  await using project = withLfs();
  const write = { 'fake.bin': `version https://git-lfs.github.com/spec/v1\noid sha256:${'b'.repeat(64)}\nsize 9\n` };
  project.script({ red: { write, reply: { no_red: 'Data' } } });
  const { json } = await project.run();
  const before = project.git('rev-parse', 'HEAD');
  expect((await project.belay('merge', json.id)).json.error.message).toMatch(/^fake\.bin is a Git LFS pointer/);
  expect(project.git('rev-parse', 'HEAD')).toBe(before);
});

test.for<[string, (project: Project) => void]>([
  ['git-lfs is not on the PATH', (project) => uninstall(project, 'git-lfs')],
  ['git is not set up for it', (project) => project.git('lfs', 'uninstall', '--skip-repo')],
])('a start and a merge are refused when %s', { tags: 'slow' }, async ([words, lose]) => {
  await using project = withLfs();
  project.script(addLargeFile);
  const { json } = await project.run();
  lose(project);
  for (const refused of [await project.belay('merge', json.id), await project.run()])
    expect([refused.exitCode, refused.json.error.message]).toEqual([4, expect.stringContaining(words)]);
});
