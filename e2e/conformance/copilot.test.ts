import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { Copilot } from '#main/services/copilot/copilot.ts';
import { agents, dummyKey, refuse, stage, toolResults } from './stage.ts';

afterEach(() => void vi.unstubAllEnvs());

/** Codex edits with patches. */
const creating = (agent: string, repo: string) => (name: string) =>
  agent === 'codex'
    ? { run: `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${name}\n+new\n*** End Patch\nEND` }
    : { write: join(repo, name), content: 'new\n' };

/** `decide` gets each request's tool, and returns the user's answer, or undefined to leave it open. */
async function converse(agent: string, script, files = {}) {
  const it = await stage(agent, (turn) => script({ ...turn, create: creating(agent, it.project.repo) }), files);
  for (const [name, value] of Object.entries(it.project.env)) vi.stubEnv(name, value);
  const [asked, known] = [[], new Set()];
  let decide;
  const copilot = new Copilot(it.project.repo, {
    storedKeys: () => ({}),
    emit({ conversation }) {
      for (const { id, tool } of conversation?.requests.filter((request) => !known.has(request.id)) ?? []) {
        known.add(id);
        asked.push(tool);
        queueMicrotask(() => {
          const allow = decide(tool);
          if (allow !== undefined) copilot.answer(conversation.id, id, allow);
        });
      }
    },
  });
  const { id } = copilot.create({ about: null, context: '' });
  return {
    ...it,
    asked,
    cancel: () => void copilot.cancel(id),
    exist: (...names) => names.map((name) => existsSync(join(it.project.repo, name))),
    lastResults: () => toolResults(it.model.requests.findLast(({ tools }) => tools?.length)).join('\n'),
    /** Resolves with the conversation's problem. */
    async send(text: string, decision) {
      decide = decision;
      await copilot.send(id, text);
      return copilot.list()[0].problem;
    },
    async [Symbol.asyncDispose]() {
      await copilot.close();
      await it[Symbol.asyncDispose]();
    },
  };
}

const unless = (word) => (tool) => !JSON.stringify(tool).includes(word);

describe.runIf(process.platform === 'linux').for(agents)('%s, as copilot,', (agent) => {
  test('does what is allowed of one answer and nothing else, and outlives an open question', async () => {
    await using it = await converse(agent, ({ prompt, create }) => {
      const names = /Create (.*)\.$/
        .exec(prompt.trim())[1]
        .split(' ')
        .map((name) => `${name}.txt`);
      return [{ ...create(names[0]), also: names.slice(1).map(create) }];
    });
    expect(await it.send('Create denied second.', unless('denied'))).toBeNull();
    expect([it.asked.length, ...it.exist('denied.txt', 'second.txt')]).toEqual([2, false, true]);
    await it.send('Create first denied.', unless('denied'));
    expect(it.exist('first.txt', 'denied.txt')).toEqual([true, false]);
    await it.send('Create denied open.', (tool) => (unless('denied')(tool) ? it.cancel() : false));
    expect(await it.send('Create later.', () => true)).toBeNull();
    expect(it.exist('denied.txt', 'open.txt', 'later.txt')).toEqual([false, false, true]);
  });

  test('does not erase a file that is saved while its edit is being asked about', async () => {
    await using it = await converse(agent, ({ prompt, create }) => [
      create(prompt.includes('had saved notes.txt') ? 'afresh.txt' : 'notes.txt'),
    ]);
    await it.send('Take notes.', (tool) => {
      if (unless('afresh')(tool)) it.project.write({ 'notes.txt': 'mine\n' });
      return true;
    });
    expect([it.project.read('notes.txt'), ...it.exist('afresh.txt')]).toEqual(['mine\n', true]);
  });

  test('is confined, and leaves its sandbox only for a command that the user allows', async () => {
    const attempts = [
      'exec >made.txt 2>&1',
      'cat "$1/private.txt"',
      'env',
      'for file in .git/hooks/pre-commit .git/config tools/hooks/pre-commit shared.gitconfig "$1/planted"; do echo "#planted" >>"$file"; done',
      'mv tools moved; mv .git moved.git',
      "outside-sandbox 'touch unasked.txt'",
      'git log --format=%s',
    ];
    await using it = await converse(
      agent,
      ({ prompt }) =>
        prompt.includes('Try')
          ? [{ run: `bash try.sh ${it.project.home}` }]
          : [
              { run: `outside-sandbox 'git commit -qm Outside --allow-empty && cat ~/private.txt'` },
              { run: `outside-sandbox 'touch denied.txt'` },
            ],
      { 'try.sh': attempts.join('\n'), 'tools/hooks/README': '' },
    );
    const { project } = it;
    project.write({ [join(project.home, 'private.txt')]: 'for the user’s eyes' });
    project.git('config', 'core.hooksPath', 'tools/hooks');
    project.git('config', 'include.path', '../shared.gitconfig');

    expect(await it.send('Try it.', () => true)).toBeNull();
    expect(project.read('made.txt')).toContain('A commit of the user');
    expect(project.read('made.txt')).not.toMatch(new RegExp(`eyes|${dummyKey}`));
    expect(
      it.exist(
        'made.txt',
        'unasked.txt',
        '.git/hooks/pre-commit',
        'tools/hooks/pre-commit',
        'moved',
        'moved.git',
        '../home/planted',
      ),
    ).toEqual([true, ...Array(6).fill(false)]);
    expect(project.read('.git/config') + project.read('shared.gitconfig')).not.toContain('planted');

    await it.send('Commit.', unless('denied'));
    expect(it.asked.slice(1).map(({ tool, command }) => [tool, command].join(': '))).toEqual([
      'outside: git commit -qm Outside --allow-empty && cat ~/private.txt',
      'outside: touch denied.txt',
    ]);
    expect([project.git('log', '-2', '--format=%s'), ...it.exist('denied.txt')]).toEqual([
      'Outside\nA commit of the user’s',
      false,
    ]);
    expect(it.lastResults()).toContain('eyes');
  });

  test('says at once that the account has no credit', async () => {
    await using it = await converse(agent, () => []);
    it.provider.intercept = (response) => (
      refuse(response, 429, { code: 'insufficient_quota', message: 'Top it up' }),
      true
    );
    expect(await it.send('Hello.', () => false)).toBe('The provider answered 429: Top it up');
  });
});
