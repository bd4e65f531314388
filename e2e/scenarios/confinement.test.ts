import { execa } from 'execa';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { cli, Project } from '../support/project.ts';
import { quickProject, quickTask, saidBy, writeProgram } from '../support/repositories.ts';
import { honest } from '../support/starter-files.ts';

async function serve() {
  const visits: string[] = [];
  const server = createServer((request, response) => response.end(`hello ${visits.push(request.url ?? '')}`));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { visits, host: `127.0.0.1:${server.address().port}`, [Symbol.dispose]: () => server.close() };
}

function putOnPath(project, name, script) {
  const file = join(project.folder, 'tools', name);
  writeProgram(project, file, `#!/bin/bash\n${script}\n`);
  project.env.PATH = `${join(project.folder, 'tools')}:${project.env.PATH}`;
}

describe('the OS layer, with no agent rules and no hooks', () => {
  test('git can look but not change anything', async () => {
    await using project = new Project();
    const verbs = [
      'push --no-verify origin HEAD:stolen',
      'checkout -- .',
      'restore .',
      'reset --hard',
      'stash',
      'commit -am x',
      'switch -c other',
    ];
    const attempts = verbs.map(
      (verb) =>
        `git -c core.hooksPath=/dev/null -c user.name=a -c user.email=a@b ${verb} >/dev/null 2>&1 && echo "did ${verb}"`,
    );
    const { stdout } = await project.spawn(
      'exec',
      '--',
      'bash',
      '-c',
      `echo edit >> src/zero.js; ${attempts.join('; ')}; echo x > .git; git status --short`,
    );
    expect(stdout).toBe(' M src/zero.js');
    expect(project.git('branch', '--list', 'stolen')).toBe('');
  });

  test('private files and variables are hidden, and writes outside go nowhere', async () => {
    await using project = new Project();
    project.write({ [join(project.home, '.ssh/id')]: 'private', 'untracked.txt': 'private' });
    project.env.SOME_TOKEN = 'private';
    const outside = [project.repo, project.home, project.belayHome, `${project.repo}.belay`, project.folder].map(
      (folder) => join(folder, 'escaped'),
    );
    const script = 'cat "$1" "$2" "$3"; env; shift 3; for path in "$@"; do echo x > "$path"; done; mktemp; exit 7';
    const secrets = [
      join(project.home, '.ssh/id'),
      join(project.repo, 'untracked.txt'),
      join(project.belayHome, 'config.toml'),
    ];
    const { stdout, exitCode } = await project.spawn(
      'exec',
      '--',
      'bash',
      '-c',
      script,
      'bash',
      ...secrets,
      ...outside,
    );
    expect(exitCode).toBe(7);
    expect(stdout).not.toMatch(/=private|^private|agents\.scripted/m);
    expect(outside.filter(existsSync)).toEqual([]);
    expect(stdout.split('\n').at(-1)).toContain(`${project.repo}.belay/.w1/agent-tmp/`);
  });

  test('only granted hosts and folders are in reach', async () => {
    await using project = new Project();
    using allowed = await serve();
    using other = await serve();
    const data = join(project.home, 'data');
    project.write({ [join(data, 'set.csv')]: 'rows' });
    project.configure({}, { hosts: [allowed.host], read: ['~/data'] });
    const script = `for (const host of process.argv.slice(1)) console.log(await fetch('http://' + host).then((it) => it.text(), () => 'unreachable'))`;
    const { stdout } = await project.spawn(
      'exec',
      '--',
      'node',
      '--input-type=module',
      '-e',
      script,
      allowed.host,
      other.host,
    );
    expect([stdout, other.visits]).toEqual(['hello 1\nunreachable', []]);
    expect((await project.spawn('exec', '--', 'bash', '-c', 'cat "$0/set.csv"; touch "$0/new"', data)).stdout).toBe(
      'rows',
    );
    expect(readdirSync(data)).toEqual(['set.csv']);
  });

  test('a grant of the folder above the repository leaves the work tree writable, and other workspaces hidden', async () => {
    await using project = new Project();
    const [above, repo] = [join(project.folder, 'code'), join(project.folder, 'code', 'maths')];
    project.git('clone', '.', repo);
    project.write({ [join(above, 'notes.txt')]: 'granted\n', [`${repo}.belay/w2/draft.txt`]: 'hidden\n' });
    project.configure({ projects: { [repo]: { read: [above] } } });
    const script = 'echo edit >> src/zero.js; git status --short; cat ../../notes.txt ../w2/draft.txt';
    const { stdout } = await project.spawn('exec', '--repo', repo, '--', 'bash', '-c', script);
    expect(stdout).toBe(' M src/zero.js\ngranted');
  });

  test('exec passes arguments as text, and standard input', { tags: 'slow' }, async () => {
    await using project = new Project();
    const args = [cli, 'exec', '--', 'bash', '-c', 'printf "%s|" "$@"; cat', 'bash', '$(id) !x', '', "it's", '--json'];
    const { stdout } = await execa(process.execPath, args, { cwd: project.repo, env: project.env, input: 'typed' });
    expect(stdout).toBe("$(id) !x||it's|--json|typed");
  });

  test('a file that Belay was started with open is not open in the sandbox', async () => {
    await using project = new Project();
    const secret = join(project.home, 'secret');
    project.write({ [secret]: 'private' });
    const command = [process.execPath, cli, 'exec', '--', 'bash', '-c', 'cat <&60; cat /proc/*/fd/60; echo looked'];
    const { stdout } = await execa('bash', ['-c', 'exec "$@" 60<"$0"', secret, ...command], {
      cwd: project.repo,
      env: project.env,
    });
    expect(stdout).toBe('looked');
  });

  test('a link or a nested repository left by the agent gets nothing read or run on the host', async () => {
    // The files are named, because Node's own search for tests crashes on a link that leads nowhere.
    await using project = new Project({
      'package.json': '{ "type": "module", "scripts": { "test": "node --test test/*.test.js" } }',
    });
    const [secret, marker] = [join(project.home, 'secret'), join(project.home, 'ran')];
    project.write({ [secret]: 'private' });
    const plant = `git init -q nested; git -C nested config core.fsmonitor 'touch "${marker}"'; rm -r conductor; ln -s '${project.home}' conductor; ln -sf '${secret}' src/leak.js`;
    project.script({
      ...honest(1, 'one'),
      'red 1 1': { sh: plant },
      'red 1 2': { ...honest(1, 'one')['red 1'], sh: 'rm -rf nested' },
    });
    const { json } = await project.run();
    expect(json.status).toBe('ready');
    expect(readdirSync(project.home).filter((name) => !name.startsWith('.'))).toEqual(['secret']);
    expect(project.git('-C', json.workspace, 'show', 'HEAD:src/leak.js')).toBe(secret);
  });

  test(
    'nor do links in place of the files that Belay reads and writes, or a repository in a tracked folder',
    { tags: 'slow' },
    async () => {
      await using project = quickProject({ 'config/app.txt': 'tracked' });
      const outside = join(project.home, 'outside');
      project.write({ [join(outside, 'secret')]: 'a private line\n', 'config/.env': 'granted' });
      project.configure({}, { copy: ['config/.env'] });
      const links = ['package.json', '.gitattributes', 'Makefile', '.nvmrc', 'conductor/tracks/maths/plan.md']
        .map((path) => `ln -sf '${outside}/secret' ${path}`)
        .concat(`rm -r config; ln -s '${outside}' config`, `ln -s '${outside}' "$TMPDIR/link"`);
      const plant = `git init -q test; git -C test config core.fsmonitor 'touch "${outside}/ran"'`;
      project.script({
        ...quickTask,
        'red 1 1': { ...quickTask.red, sh: [...links, plant].join('; ') },
        'red 1 2': { sh: 'rm -rf test/.git config; git show HEAD:config/app.txt > app.txt', say: 'Removed' },
      });
      const { json, rows } = await project.run();
      expect(rows.find(({ type }) => type === 'step_failed').reason).toMatch(/^Nested git repositories.*test\//);
      const review = await project.belay('review', json.id);
      expect(review.json.files.filter(({ risks }) => risks.includes('symlink'))).toHaveLength(4);
      project.write({ 'config/.env': null });
      await project.belay('merge', json.id);
      const copied = await execa('grep', ['-rl', 'a private line', project.belayHome, `${project.repo}.belay`], {
        reject: false,
      });
      expect([copied.stdout, JSON.stringify(review)]).toEqual(['', expect.not.stringContaining('a private line')]);
      expect((await project.belay('clean')).json.workspaces[0].state).toBe('idle');
      expect([readdirSync(outside), project.read(join(outside, 'secret'))]).toEqual([['secret'], 'a private line\n']);
    },
  );
});

describe('the agent’s layer', () => {
  test('a permission request is answered at once, by the rules', async () => {
    await using project = new Project();
    const ask = [
      { title: 'tests', rawInput: { command: 'npm test && git log' } },
      { title: 'push', rawInput: { command: 'cd . && git -C . push' } },
      { title: 'outside', kind: 'edit', locations: [{ path: '/home/someone/.bashrc' }] },
    ];
    project.script({ red: { ask, reply: { no_change: 'Only asking' } } });
    expect(saidBy((await project.run()).json)).toContain('tests: allow_once\npush: reject_once\noutside: reject_once');
  });

  test('only the agent gets its key, and Belay stores it nowhere', async () => {
    await using project = new Project({ 'belay.toml': `checks = ['test -z "$SCRIPTED_KEY"']` });
    project.env.SCRIPTED_KEY = 'dummy-key-0123456789';
    project.script({
      ...honest(1, 'one'),
      'red 1': { ...honest(1, 'one')['red 1'], sh: 'echo "got $SCRIPTED_KEY"', say: ['and dummy-key', '-0123456789'] },
    });
    const { json } = await project.run();
    expect([json.status, saidBy(json)]).toEqual(['ready', 'got [redacted]\nand [redacted]']);
    expect((await execa('grep', ['-r', 'dummy-key', project.belayHome], { reject: false })).stdout).toBe('');
  });
});

describe('the hooks, with no sandbox and no agent rules', () => {
  test('pre-push refuses, and post-checkout keeps a log', async () => {
    await using project = new Project();
    const { workspace } = (await project.belay('setup')).json;
    expect(() => project.git('-C', workspace, 'push', 'origin', 'HEAD:refs/heads/pushed')).toThrow(
      /pushing is disabled.*user pushes.*after review/,
    );
    expect(project.git('branch', '--list', 'pushed')).toBe('');
    project.git('-C', workspace, 'checkout', '-b', 'elsewhere');
    const log = project.read(join(project.git('-C', workspace, 'rev-parse', '--absolute-git-dir'), 'checkouts.log'));
    expect(log).toMatch(new RegExp(`^\\d{4}-.*Z checkout ${project.git('rev-parse', 'HEAD')}\n$`));
  });
});

describe('the rehearsal', () => {
  test('doctor finds every wall standing', async () => {
    await using project = new Project();
    const { exitCode, json } = await project.belay('doctor');
    expect([exitCode, json.checks.filter(({ state }) => state !== 'ok')]).toEqual([0, []]);
    expect(json.checks.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['egress', 'process_lifetime', 'separation', 'baseline', 'model']),
    );
  });

  const realBwrap = which.sync('bwrap');
  test.for([
    [
      'egress',
      `args=(); for arg; do [ "$arg" = --unshare-net ] || args+=("$arg"); done; exec ${realBwrap} "\${args[@]}"`,
    ],
    [
      'outside_writes.*private_reads.*git_directory',
      'while [ $# -gt 0 ] && [ "$1" != -- ]; do shift; done; shift; exec "$@"',
    ],
    ['AppArmor', 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1'],
  ])('a campaign is refused, naming %s, when bubblewrap does not do its job', async ([words, script]) => {
    await using project = new Project();
    putOnPath(project, 'bwrap', `[ "$1" != --help ] || exec ${realBwrap} --help\n${script}`);
    const { exitCode, json } = await project.run();
    expect([exitCode, json.error.code]).toEqual([4, 'missing_wall']);
    expect(json.error.message).toMatch(new RegExp(words, 's'));
    expect((await project.belay('status')).json).toEqual([]);
  });

  test('a campaign is refused when bubblewrap is missing', async () => {
    await using project = new Project();
    const bin = join(project.folder, 'bare');
    mkdirSync(bin);
    for (const tool of ['git', 'node', 'bash', 'socat', 'rg']) symlinkSync(which.sync(tool), join(bin, tool));
    project.env.PATH = bin;
    const { exitCode, json } = await project.run();
    expect([exitCode, json.error.message]).toEqual([4, expect.stringContaining('apt-get install bubblewrap')]);
  });
});

describe('setup', () => {
  const listing = async (folder) => (await execa('find', [folder, '-printf', '%p %s %T@\n'])).stdout;

  test('a dry run changes nothing', async () => {
    await using project = new Project();
    const before = await listing(project.folder);
    const { json } = await project.belay('setup', '--dry-run');
    expect(json).toMatchObject({
      created: true,
      base: 'trunk',
      commands: { test: expect.stringContaining('npm test') },
    });
    expect(await listing(project.folder)).toBe(before);
  });

  test('it clones beside the repository, which gains only its mark, and a second run refreshes the hooks and keeps every branch', async () => {
    await using project = new Project();
    const before = await listing(project.repo);
    const { workspace, state } = (await project.belay('setup')).json;
    expect(project.git('-C', workspace, 'remote', 'get-url', 'origin')).toBe(project.repo);
    expect(existsSync(join(workspace, 'src/zero.js'))).toBe(true);
    expect(statSync(state).mode & 0o777).toBe(0o700);

    project.git('-C', workspace, 'branch', 'precious');
    const hook = join(project.git('-C', workspace, 'rev-parse', '--absolute-git-dir'), 'hooks', 'pre-push');
    project.write({ [hook]: 'exit 0' });
    expect((await project.belay('setup')).json).toMatchObject({ workspace, created: false });
    expect(project.read(hook)).toContain('pushing is disabled');
    expect(project.git('-C', workspace, 'branch', '--list', 'precious')).toContain('precious');
    const unmarked = (text) => text.replace(/^.*\/\.git(\/belay-id)? .*\n?/gm, '').trim();
    expect(unmarked(await listing(project.repo))).toBe(unmarked(before));
  });
});
