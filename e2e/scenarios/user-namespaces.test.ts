import { execa } from 'execa';
import { expect, test } from 'vitest';
import { cli, Project } from '../support/project.ts';
import { honest } from '../support/starter-files.ts';

const remedy = /does not let bubblewrap create a user namespace.*AppArmor.*max_user_namespaces.*container/s;

/** Runs the CLI where the kernel really refuses a new user namespace, with the real bubblewrap installed. */
function withoutNamespaces(project: Project, ...args: string[]) {
  const outer = ['--dev-bind', '/', '/', '--unshare-user', '--disable-userns', '--die-with-parent', '--'];
  const options = { cwd: project.repo, env: project.env, extendEnv: false, reject: false, stdin: 'ignore' } as const;
  return execa('bwrap', [...outer, process.execPath, cli, ...args], options);
}

test(
  'where bubblewrap cannot make a user namespace, all that needs it is refused, with the remedy',
  { tags: 'slow' },
  async () => {
    await using project = new Project();
    project.script(honest(1, 'one'));
    for (const command of [['run', 'maths'], ['run', 'maths', '--detach'], ['setup']]) {
      const { exitCode, stdout } = await withoutNamespaces(project, ...command, '--json');
      const { error } = JSON.parse(stdout);
      expect([command, exitCode, error.code]).toEqual([command, 4, 'missing_wall']);
      expect(error.message).toMatch(remedy);
      expect(error.message).toMatch(/bwrap: .*namespace/);
    }

    const exec = await withoutNamespaces(project, 'exec', '--', 'echo', 'ran');
    expect([exec.exitCode, exec.stdout, exec.stderr]).toEqual([4, '', expect.stringMatching(remedy)]);

    const doctor = await withoutNamespaces(project, 'doctor', '--json');
    expect([doctor.exitCode, JSON.parse(doctor.stdout).checks.at(-1)]).toMatchObject([
      4,
      { name: 'sandbox', state: 'failed', detail: expect.stringMatching(remedy) },
    ]);

    // The refusals leave nothing in the way of the run that follows the remedy.
    expect((await project.belay('status')).json).toEqual([]);
    expect((await project.run()).proofs).toEqual(['proven']);
  },
);
