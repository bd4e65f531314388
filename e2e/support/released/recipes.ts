// How a release is brought into each state that a fixture holds.
import { join } from 'node:path';
import { block, hypothesis, issue } from '../memory.ts';
import { whenAgentSays } from '../project.ts';
import { packOf, packPath } from '../protocol.ts';
import { costing, experiments, spec } from '../research.ts';
import { honest, planOf, planPath, sourceFor } from '../starter-files.ts';
import { openApi } from './api.ts';
import type { ReleasedProject } from './released-project.ts';

async function finishOneTask(project: ReleasedProject) {
  project.script(honest(1, 'one'));
  return (await project.run()).json;
}

/** The first task is proven, and the second gives up. */
async function giveUp(project: ReleasedProject) {
  project.commit({ [planPath]: planOf('Add one', 'Add two') });
  project.configure({}, { hosts: ['example.com'], env: ['DATABASE_URL'] });
  const say = [block('lesson', 'Values are words\nNever digits.'), block('seed', hypothesis)];
  project.script({
    ...honest(1, 'one'),
    ...honest(2, 'two'),
    'green 2': { write: { 'notes.txt': 'Hm\n' }, usd: 0.25, say },
  });
  return (await project.run()).json;
}

/** Kills the command once the agent of the campaign has said "Thinking". */
async function killMidTurn(project: ReleasedProject, campaign: { ledger: string }, ...args: string[]) {
  const runner = project.spawn(...args);
  await Promise.race([whenAgentSays(campaign, 'Thinking'), runner]);
  runner.kill('SIGKILL');
  await runner;
}

export const recipes: Record<string, (project: ReleasedProject) => Promise<unknown>> = {
  async ready(project) {
    const { id, tasks } = await finishOneTask(project);
    await using api = await openApi(project);
    const { files } = await api.call('review.open', { id });
    const comment = { id: 'c', path: 'src/one.js', side: 'additions', start: 1, end: 1, code: 'one', text: 'Add two' };
    for (const change of [
      { kind: 'viewed', path: files[0].path, version: `${files[0].after.mode} ${files[0].after.hash}` },
      { kind: 'comment', comment },
      { kind: 'checked', key: '1', on: true },
      { kind: 'seen', tip: tasks[0].commit },
    ])
      await api.call('review.changeNotes', { id, change });
  },

  async merged(project) {
    const { id } = await finishOneTask(project);
    project.commit({ 'news.txt': 'The base has moved.\n' });
    await project.belay('merge', id);
  },

  'gave-up': giveUp,

  async 'waiting-plan'(project) {
    project.script({ plan: { say: block('markdown', planOf('Add one')) } });
    await project.belay('run', '--goal', 'Count to one');
  },

  async 'waiting-gate'(project) {
    project.commit({ [packPath]: packOf({ release: { 'sign-off': null, last: 'test -e src/one.js' } }) });
    await finishOneTask(project);
  },

  async 'killed-in-turn'(project) {
    const campaign = await giveUp(project);
    project.script({ 'green 2': { write: { 'src/two.js': sourceFor('two') }, say: 'Thinking', hang: true } });
    await killMidTurn(project, campaign, 'run', 'maths', '--resume', '--hint', 'Export it as value.');
  },

  async 'killed-in-gate'(project) {
    project.script(honest(1, 'one'));
    await project.killAfterRow(/"type":"gate_started".*"gate":"green"/, 'run', 'maths');
  },

  async 'killed-in-commit'(project) {
    project.script(honest(1, 'one'));
    await project.killAfterRow(/"type":"commit_intended"/, 'run', 'maths');
  },

  async 'research-ready'(project) {
    project.commit(costing(100).write);
    project.script(experiments(costing(80), costing(90)));
    await project.belay('research', 'cheap');
  },

  async 'research-killed'(project) {
    project.commit(costing(100).write);
    project.script(experiments(costing(80), costing(60)));
    await project.killAfterRow(/"type":"gate_started".*"gate":"measure","subject":"2"/, 'research', 'cheap');
  },

  /** With the default `repeats` and some noise, after one pair and a half. */
  async 'research-killed-in-pair'(project) {
    const settings = project.read('belay.toml').replace('experiments = 2\nrepeats = 2', 'experiments = 1');
    project.commit({ 'belay.toml': settings, ...costing('$((100 + BELAY_SEED % 3))').write });
    project.script(experiments(costing('$((50 + BELAY_SEED % 3))')));
    await project.killAfterRow(/"purpose":"pair","side":"candidate"/, 'research', 'cheap');
    await project.killAfterRow(/"purpose":"pair"/, 'research', 'cheap', '--resume');
  },

  /** No campaign: settings, a person's cards and seeds, and a conversation. */
  async project(project) {
    const { repo } = project;
    const command = ['node', join(import.meta.dirname, 'chat-agent.mjs')];
    project.configure({
      agent: 'chat',
      agents: { chat: { command } },
      fallback: [{ agent: 'opencode', model: 'local/small' }],
      providers: { local: { base_url: 'http://127.0.0.1:9/v1', key_env: 'LOCAL_KEY' } },
    });
    const seedFile = join(project.home, 'seed.json');
    project.write({ [seedFile]: JSON.stringify(issue) });
    await project.belay('handoff', seedFile);

    await using api = await openApi(project);
    await api.call('projects.open', { path: repo });
    await api.call('projects.confirm', { repo });
    await api.call('projects.save', { repo, values: { quick_test: 'true', limits: { tokens: 5000 } } });
    await api.call('projects.allowHost', { repo, host: 'example.com' });
    await api.call('research.save', { repo, name: 'saved', spec });
    await api.call('night.save', { parallel: 2, keep_awake: false, webhook: 'http://127.0.0.1:9/hook' });

    const wording = { title: 'Spell numbers out', body: 'Never digits.', tags: ['style'] };
    const { file, version } = await api.call('memory.addCard', { repo, wording });
    await api.call('memory.setCardStatus', { repo, file, version, status: 'promoted' });

    const { id } = await api.call('copilot.create', { repo });
    await api.call('copilot.send', { repo, id, text: 'How are numbers kept?' });
    await api.call('copilot.setModel', { repo, id, model: 'large' });
  },
};
