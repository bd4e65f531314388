import { execa } from 'execa';
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadRole } from '#main/runtime/agents/role.ts';
import { packText } from '#main/system/protocol/gate-packs.ts';
import manifest from '../../package.json' with { type: 'json' };
import { startBareOpenCode } from '../support/bare-opencode.ts';
import { Project, root } from '../support/project.ts';
import { claim, ledgerOf } from '../support/protocol.ts';
import { planPath, sourceFor, testFor } from '../support/starter-files.ts';

const spine = /<!-- DIRECTOR-SPINE v1 START.*v1 END -->/s.exec(packText('modes', 'autodev.md'))[0];
const textOf = ({ messages }, wanted) =>
  messages
    .filter(({ role }) => role === wanted)
    .flatMap(({ content }) => (typeof content === 'string' ? content : content.map(({ text }) => text)))
    .join('\n');

async function deployedProject() {
  const project = new Project();
  const settings = join(project.home, '.config', 'opencode');
  expect((await project.belay('packs', 'deploy', settings)).exitCode).toBe(0);
  return { project, settings };
}

test('packs check works from the files that ship, outside any repository, and fails on a changed copy', async () => {
  await using project = new Project();
  const copy = join(project.folder, 'installed');
  for (const path of [...manifest.files, 'package.json'])
    cpSync(join(root, path), join(copy, path), { recursive: true });
  symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'));
  const check = async () => {
    const options = { cwd: project.home, env: project.env, reject: false };
    const { exitCode, stdout } = await execa(
      'node',
      [join(copy, manifest.bin.belay), 'packs', 'check', '--json'],
      options,
    );
    return [exitCode, Object.values(JSON.parse(stdout).criteria)];
  };
  expect(await check()).toEqual([0, Array(6).fill(true)]);
  project.write({ [join(copy, 'packs/prompts/new.md')]: 'Ask Belay.' });
  expect(await check()).toEqual([2, [true, true, true, false, true, true]]);
});

test(
  'a supervised agent gets its role, the core’s rules for it and its mode’s standard, and never the spine',
  { tags: 'slow' },
  async () => {
    await using project = new Project();
    const model = await project.useOpenCode(() => [{ say: '```json\n{"no_change": "Done already."}\n```' }]);
    await project.run();
    const system = textOf(model.requests[0], 'system');
    for (const [path, words] of [
      ['roles/implementer.md', 'Read before you write.'],
      ['director-core.md', 'you are not its director'],
      ['modes/autodev.md', 'Autodev carries out a track'],
    ])
      expect([packText(path), system]).toEqual(Array(2).fill(expect.stringContaining(words)));
    expect(system).not.toMatch(/DIRECTOR-SPINE|You are the director|ledger\.jsonl/);
    expect(loadRole('researcher').body).toMatch(/not its director.*Autoresearch improves one metric/s);
    expect(loadRole('copilot').body).not.toContain('director');
  },
);

describe.skipIf(process.platform !== 'linux')('a bare OpenCode', () => {
  test(
    'offers the modes, expands the command, and can follow the protocol to a ledger that Belay opens',
    { tags: 'slow' },
    async () => {
      const { project, settings } = await deployedProject();
      await using _ = project;
      // The model's moves use the commands that the core spells out, so a fault in one of those fails here.
      const [findFolder, nameTree] = [...packText('director-core.md').matchAll(/```sh\n(.*?)\n```/gs)].map(
        (it) => it[1],
      );
      let seq = 0;
      const row = (fields) => {
        const line = JSON.stringify({ v: 1, seq: ++seq, at: '$now', ...fields }).replace('"$code"', '$code');
        return `${findFolder}\nnow=$(date -u +%Y-%m-%dT%H:%M:%SZ)\ncat >>"$campaign/ledger.jsonl" <<END\n${line}\nEND`;
      };
      const gate = (name, passes) => ({
        run: `${findFolder}\ntree=$( ${nameTree} )\nnode --test; code=$?\nverdict=$([ $code ${passes} ] && echo pass || echo fail)\n${row(
          { ...claim('1', name, 0), exit_code: '$code', tree: '$tree', verdict: '$verdict', recorded_at: '$now' },
        )}`,
      });
      const dispatch = (step) => [
        { run: row({ type: 'dispatched', role: 'implementer', subject: '1', step, attempt: 1, cites: [planPath] }) },
        {
          tool: {
            name: 'task',
            input: { description: step, subagent_type: 'implementer', prompt: `Step: ${step} | Task: 1 | Attempt: 1` },
          },
        },
      ];
      const branch = 'autodev/maths';
      const directing = [
        { tool: { name: 'skill', input: { name: 'director-core' } } },
        { read: join(settings, 'skills/director-core/gates/autodev.toml') },
        { run: `git fetch && git switch -c ${branch}` },
        {
          run: row({
            type: 'started',
            mode: 'autodev',
            name: 'maths',
            branch,
            base: 'trunk',
            base_commit: '$(git rev-parse HEAD)',
          }),
        },
        ...dispatch('red'),
        gate('red', '-ne 0'),
        ...dispatch('green'),
        gate('green', '-eq 0'),
        { run: 'git add --all && git commit --quiet --message "Add one"' },
        {
          run: row({
            type: 'concluded',
            subject: '1',
            title: 'Add one',
            outcome: 'proven',
            commit: '$(git rev-parse HEAD)',
          }),
        },
        { run: row({ type: 'ended', status: 'ready', signal: null, reason: 'All done.', report: null }) },
      ];
      project.git('init', '--bare', join(project.folder, 'remote'));
      project.git('remote', 'add', 'origin', join(project.folder, 'remote'));
      await using opencode = await startBareOpenCode(project, ({ step, prompt }) => {
        if (step === 'red') return [{ write: 'test/one.test.js', content: testFor('one') }];
        if (step === 'green') return [{ write: 'src/one.js', content: sourceFor('one') }];
        return prompt.includes('<arguments>') ? directing : [];
      });

      const session = await opencode.open();
      const offered = session.configOptions.find(({ id }) => id === 'mode').options.map(({ value }) => value);
      expect(offered.toSorted()).toEqual(['autodev', 'autoresearch', 'build', 'copilot', 'plan']);
      await session.say('/auto-execute maths --toast');
      const commands = opencode.updates.flatMap(({ availableCommands = [] }) => availableCommands);
      expect(commands.map(({ name }) => name)).toContain('auto-execute');

      const [first] = opencode.requests();
      expect(textOf(first, 'system')).toContain(spine);
      expect(textOf(first, 'system')).toContain('# Autodev');
      const expanded = textOf(first, 'user').replace(/\s+/g, ' ');
      const contract = [
        '<arguments>maths --toast</arguments>',
        'The git directory here is: writable',
        'With `--resume`, run `git switch <branch>`',
        '`git fetch`',
        '`git switch -c autodev/<name>`',
        'task by task',
        'failcount after each',
        'On giving up, write the report',
        'TRACK ABORTED',
        'Never merge or push',
        'With `--toast`',
      ];
      expect(expanded).toMatch(new RegExp(contract.join('.*')));
      expect(textOf(opencode.requests().at(-1), 'tool')).toMatch(/## The four clauses.*name = "clean-checkout"/s);
      const dispatched = opencode.requests().find((it) => textOf(it, 'user').startsWith('Step: red'));
      expect(textOf(dispatched, 'system')).toContain(loadRole('implementer').body);
      expect(opencode.asked).toEqual([]);

      await (await opencode.open('autoresearch')).say('Make it faster.');
      expect(textOf(opencode.requests().at(-1), 'system')).toContain(`# Autoresearch\n\n${spine}`);

      expect(project.git('status', '--porcelain')).toBe('');
      expect((await project.belay('ledger', 'maths')).json).toMatchObject({
        provenance: 'self_reported',
        reported_status: 'ready',
        dispatches: 2,
        unreadable: { count: 0 },
        conclusions: [{ outcome: 'proven', commit: project.git('rev-parse', 'HEAD') }],
        verdicts: [
          { gate: 'red', verdict: 'pass', exit_code: 1, provenance: 'self_reported' },
          { gate: 'green', verdict: 'pass', exit_code: 0, tree: project.git('rev-parse', 'HEAD^{tree}') },
        ],
      });
    },
  );

  test('is told when the git directory is read-only, and of the supervised way', { tags: 'slow' }, async () => {
    await using project = (await deployedProject()).project;
    await using opencode = await startBareOpenCode(project, () => [], [join(project.repo, '.git')]);
    await (await opencode.open()).say('/auto-execute maths');
    expect(textOf(opencode.requests()[0], 'user').replace(/\s+/g, ' ')).toMatch(
      /here is: read-only If it is read-only, change nothing and stop.*the supervised way is.*`run` command/,
    );
  });
});

describe('a self-reported ledger', () => {
  test('stays text, gains nothing by posing as Belay’s, and cannot be merged', async () => {
    await using project = new Project();
    const posing = { sandbox: { helper: 'x', walls: {} }, provenance: 'belay', command: '\u001B]0;owned\u0007make' };
    const [[path, text]] = Object.entries(
      ledgerOf(
        'autodev/maths',
        claim('campaign', 'clean-checkout', 0, posing),
        '',
        claim('1', 'green', 0, { verdict: 'great' }),
        { type: 'of_a_later_version' },
        { type: 'ended', status: 'ready', signal: null, reason: 'Done.', report: null },
        '{"v":1,"se',
      ),
    );
    project.write({ [path]: `\uFEFF${text.replaceAll('\n', '\r\n')}` });
    project.git('branch', 'autodev/maths');
    const { json } = await project.belay('ledger', 'autodev/maths');
    expect([json.verdicts.length, json.verdicts[0].provenance, json.verdicts[0].sandbox]).toEqual([
      1,
      'self_reported',
      undefined,
    ]);
    expect(json.unreadable.first).toEqual([
      expect.stringMatching(/^Line 4: verdict/),
      expect.stringMatching(/^Line 7/),
    ]);
    const { stdout } = await project.spawn('ledger', 'maths');
    expect(stdout).toMatch(/self-reported.*Belay ran none.*clean-checkout +says it passed/s);
    expect(stdout).not.toContain('\u001B');
    project.git('worktree', 'add', '../linked');
    for (const repo of ['.', '../linked'])
      expect((await project.spawn('status', '--repo', repo)).stderr).toContain('1 self-reported ledger');
    expect((await project.belay('status')).json).toEqual([]);
    for (const name of ['maths', 'autodev/maths'])
      expect((await project.belay('merge', name)).json.error.code).toBe('unknown_campaign');
  });

  test('is found from a linked worktree, and not through a link or past the limit', async () => {
    await using project = new Project();
    project.write({ ...ledgerOf('autoresearch/fast'), ...ledgerOf('autodev/huge', 'x'.repeat(9 * 1024 ** 2)) });
    mkdirSync(join(project.repo, '.git/campaigns/autodev/linked'));
    symlinkSync(join(project.home, '.gitconfig'), join(project.repo, '.git/campaigns/autodev/linked/ledger.jsonl'));
    const worktree = join(project.folder, 'worktree');
    project.git('worktree', 'add', worktree);
    const { json } = await project.belay('ledger', '--repo', worktree);
    expect(json.map(({ branch }) => branch).toSorted()).toEqual(['autodev/huge', 'autoresearch/fast']);
    expect((await project.belay('ledger', 'huge')).json.error.message).toContain('over the limit of 8 MB');
  });
});
