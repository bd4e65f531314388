import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';
import { honest, planOf, planPath, sourceFor } from '../support/starter-files.ts';

/** Runs the track in a runner that kills itself as soon as `fs[call]` has been given `args` for which `when` holds. */
async function runUntil(project, call: string, when: string) {
  const preload = join(project.folder, 'die.mjs');
  project.write({
    [preload]: `
      import fs from 'node:fs';
      import { syncBuiltinESMExports } from 'node:module';
      const original = fs.${call};
      fs.${call} = (...args) => {
        original(...args);
        if (${when}) process.kill(process.pid, 'SIGKILL');
      };
      syncBuiltinESMExports();`,
  });
  project.env.NODE_OPTIONS = `--import=${pathToFileURL(preload).href}`;
  const { signal } = await project.spawn('run', 'maths', '--resume');
  delete project.env.NODE_OPTIONS;
  return signal;
}
const rowOfType = (types: string) => `/^{"v":1,"seq":\\d+,"at":"[^"]+","type":"${types}"/.test(args[1])`;
const fast = {
  'belay.toml': `test = 'for t in test/*.test.js; do test -e src/$(basename $t .test.js).js || exit; done'`,
};

test(
  'a resume that is killed in its turn loses no work, and git’s leftover locks block nothing',
  { tags: 'slow' },
  async () => {
    await using project = new Project(fast);
    project.script(honest(1, 'one'));
    await runUntil(project, 'appendFileSync', `${rowOfType('turn_started')} && args[1].includes('"green"')`);
    const [{ workspace }] = (await project.belay('status')).json;
    project.write({ [join(workspace, 'src/one.js')]: sourceFor('one') });
    expect(await runUntil(project, 'renameSync', `args[0].endsWith('HEAD.new')`)).toBe('SIGKILL');

    const gitDir = project.git('-C', workspace, 'rev-parse', '--absolute-git-dir');
    const locks = ['refs/heads/autodev/maths', 'refs/belay/base'];
    project.write(Object.fromEntries(locks.map((ref) => [join(gitDir, `${ref}.lock`), ''])));
    project.script({});
    expect((await project.run('--resume')).proofs).toEqual(['proven']);
    project.commit({});
    project.script(honest(1, 'one'));
    expect((await project.run()).proofs).toEqual(['proven']);
  },
);

test('a commit is not made twice when the plan is edited after a crash', { tags: 'slow' }, async () => {
  await using project = new Project(fast);
  project.script(honest(1, 'one'));
  expect(await runUntil(project, 'appendFileSync', rowOfType('committed'))).toBe('SIGKILL');
  project.write({ [planPath]: `${planOf('Add one')}\nA note.\n` });
  const { json } = await project.run('--resume');
  expect(project.git('-C', json.workspace, 'log', '--format=%s', 'trunk..')).toBe('Add one');
});
