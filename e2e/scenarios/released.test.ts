// What each release stored must open whole in the current build, and be carried on from there.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { globSync } from 'tinyglobby';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readLedger } from '#main/system/store/ledger-reader.ts';
import { Project, promptsOf, readLines, whenTrue } from '../support/project.ts';
import { openApi } from '../support/released/api.ts';
import { fixturesFolder, restore } from '../support/released/fixture.ts';
import { honest, planPath, sourceFor } from '../support/starter-files.ts';

/**
 * Restores a fixture, and checks that the current build answers as the release did, though it may add fields.
 * When the test ends, it checks that the ledger has only been appended to.
 */
async function openWhole(release: string, name: string) {
  const project = new Project();
  onTestFinished(() => project[Symbol.asyncDispose]());
  const { status, answers } = restore(project, `${release}/${name}`);
  const ledgers = status.map(({ ledger }) => ({ ledger, before: readFileSync(ledger, 'utf8') }));
  for (const { ledger } of ledgers) expect(readLedger(ledger).rows).toMatchObject(readLines(ledger));
  expect((await project.belay('status')).json).toMatchObject(status);

  const api = await openApi(project);
  onTestFinished(() => api[Symbol.asyncDispose]());
  for (const { call, input, value } of answers)
    expect({ [call]: await api.call(call, input) }).toMatchObject({ [call]: value });

  onTestFinished(() => {
    for (const { ledger, before } of ledgers) expect(readFileSync(ledger, 'utf8').slice(0, before.length)).toBe(before);
  });
  return { project, api, campaign: status[0] };
}

const countRows = (rows: { type: string }[], type: string) => rows.filter((row) => row.type === type).length;

// The fixtures' tests only look for a file. The proofs that were stored stay `proven`, and today's rule gives `checked`.
const workTurns = (rows) => rows.filter(({ type, step }) => type === 'turn_started' && /red|green/.test(step)).length;

describe.for(readdirSync(fixturesFolder))('release %s', (release) => {
  test('ready: takes its saved review comment as a task, and merges', async () => {
    const { project, api, campaign } = await openWhole(release, 'ready');
    const { id, ledger } = campaign;
    project.script(honest('review-1', 'two'));
    const { comments } = await api.call('review.notes', { id });
    await api.call('review.sendBack', { id, comments });
    await whenTrue(dirname(ledger), () => countRows(readLines(ledger), 'ended') === 2);

    expect(await api.call('review.merge', { id })).toMatchObject({ status: 'merged' });
    expect([project.read('src/one.js'), project.read('src/two.js')]).toEqual([sourceFor('one'), sourceFor('two')]);
  });

  test('merged: a merge is undone, and made again', { tags: 'slow' }, async () => {
    const { project, api, campaign } = await openWhole(release, 'merged');
    const [base, tree] = project.git('rev-parse', 'trunk^1', 'trunk^{tree}').split('\n');
    expect(await api.call('review.undo', { id: campaign.id })).toMatchObject({ status: 'ready' });
    expect([project.git('rev-parse', 'trunk'), project.git('status', '--porcelain')]).toEqual([base, '']);

    expect(await api.call('review.merge', { id: campaign.id })).toMatchObject({ status: 'merged' });
    expect(project.git('rev-parse', 'trunk^{tree}')).toBe(tree);
  });

  test('gave-up: resumes, briefed with the lesson that it left', { tags: 'slow' }, async () => {
    const { project, api, campaign } = await openWhole(release, 'gave-up');
    const { repo } = project;
    const { cards } = await api.call('memory.cards', { repo });
    const { file, version } = cards.find(({ title }) => title === 'Values are words');
    await api.call('memory.setCardStatus', { repo, file, version, status: 'promoted' });

    project.script(honest(2, 'two'));
    const promptsBefore = promptsOf(campaign).length;
    const { json, proofs } = await project.run('--resume');
    expect([json.id, json.status, ...proofs]).toEqual([campaign.id, 'ready', 'proven', 'checked']);
    expect(promptsOf(json)[promptsBefore]).toContain('Never digits.');
    expect((await api.call('memory.seeds', { repo })).seeds).toHaveLength(1);
  });

  test('waiting-plan: a drafted plan is approved and carried out', { tags: 'slow' }, async () => {
    const { project, api, campaign } = await openWhole(release, 'waiting-plan');
    expect(await api.call('campaigns.draft', { id: campaign.id })).toContain('- [ ] Add one');
    project.script(honest(1, 'one'));
    const { json } = await project.belay('approve', campaign.id);
    expect(json).toMatchObject({ status: 'ready', tasks: [{ title: 'Add one', proof: 'checked' }] });
  });

  test('waiting-gate: a project’s human gate is approved, and the gate after it runs', { tags: 'slow' }, async () => {
    const { project, campaign } = await openWhole(release, 'waiting-gate');
    const { json } = await project.belay('approve', campaign.id);
    const receipts = readLines(json.ledger).filter(({ type }) => type === 'receipt');
    expect(json.status).toBe('ready');
    expect(receipts.slice(-2).map(({ gate, verdict }) => `${gate} ${verdict}`)).toEqual(['sign-off pass', 'last pass']);
  });

  test('killed-in-turn: keeps its hint, settings and uncommitted work, and merges', async () => {
    const { project, campaign } = await openWhole(release, 'killed-in-turn');
    const { id, workspace, tasks } = campaign;
    const earlierPrompts = promptsOf(campaign).length;

    // The agent writes nothing now: task 2's code exists only as an uncommitted file in the workspace.
    const { json, proofs, rows } = await project.run('--resume');
    expect([json.id, json.workspace, json.tasks[0].commit]).toEqual([id, workspace, tasks[0].commit]);
    expect([json.status, json.spend.usd, ...proofs]).toEqual(['ready', 0.25, 'proven', 'checked']);
    expect(promptsOf(json)[earlierPrompts]).toContain('Export it as value.');
    expect(rows.findLast(({ type }) => type === 'resumed').settings).toMatchObject(rows[0].settings);

    expect((await project.belay('merge', id)).json.status).toBe('merged');
    expect(project.read('src/two.js')).toBe(sourceFor('two'));
    expect(project.read(planPath).match(/\[x]/g)).toHaveLength(2);
  });

  test('killed-in-gate: runs the gate again, and repeats no turn', { tags: 'slow' }, async () => {
    const { project } = await openWhole(release, 'killed-in-gate');
    const { json, proofs, rows } = await project.run('--resume');
    expect([json.status, ...proofs, workTurns(rows)]).toEqual(['ready', 'checked', 2]);
  });

  test('killed-in-commit: makes the commit that it had intended', async () => {
    const { project, campaign } = await openWhole(release, 'killed-in-commit');
    const { commit } = readLines(campaign.ledger).at(-1);
    const { json, rows } = await project.run('--resume');
    expect(json).toMatchObject({ status: 'ready', tasks: [{ proof: 'proven', commit }] });
    expect(countRows(rows, 'turn_started')).toBe(2);
  });

  test('research-ready: merges the experiment that it kept', async () => {
    const { project, api, campaign } = await openWhole(release, 'research-ready');
    expect(await api.call('review.merge', { id: campaign.id })).toMatchObject({ status: 'merged' });
    expect(project.read('src/cost.sh')).toBe('echo cost: 80\n');
  });

  test('research-killed: judges that experiment', { tags: 'slow' }, async () => {
    const { project, campaign } = await openWhole(release, 'research-killed');
    const { json } = await project.belay('research', 'cheap', '--resume');
    expect([json.id, json.status]).toEqual([campaign.id, 'ready']);
    expect(json.experiments.map(({ verdict, value }) => `${verdict} ${value}`)).toEqual(['keep 80', 'keep 60']);
  });

  test('research-killed-in-pair: finishes that pair, and keeps the gain', { tags: 'slow' }, async () => {
    const { project } = await openWhole(release, 'research-killed-in-pair');
    const { json } = await project.belay('research', 'cheap', '--resume');
    expect(json).toMatchObject({ status: 'ready', experiments: [{ verdict: 'keep', confirmed: true }] });
    const taken = readLines(json.ledger).flatMap(({ subject, facts }) => (subject === '1' && facts?.measurement) || []);
    expect(taken.map(({ side }) => side[0]).join('')).toMatch(/^ciccii/);
  });

  test('project: a conversation goes on, and cards, seeds and settings can be changed', async () => {
    const { project, api } = await openWhole(release, 'project');
    const { repo } = project;
    const [{ id }] = await api.call('copilot.list', { repo });
    await api.call('copilot.send', { repo, id, text: 'And then?' });
    expect(await api.call('copilot.list', { repo })).toMatchObject([{ id, model: 'large', problem: null }]);
    expect(
      project.read(globSync('projects/*/copilot/home/prompt.txt', { cwd: project.belayHome, absolute: true })[0]),
    ).toMatch(/Spell numbers out.*How are numbers kept\?.*Each number is a module\..*And then\?/s);

    const [{ file, version }] = (await api.call('memory.cards', { repo })).cards;
    const wording = { title: 'Use words', body: 'Always.', tags: [] };
    const edited = await api.call('memory.editCard', { repo, file, version, wording });
    expect(edited).toMatchObject({ ...wording, status: 'promoted', source: 'person' });

    const [seed] = (await api.call('memory.seeds', { repo })).seeds;
    await api.call('memory.setSeedStatus', { repo, id: seed.id, status: 'dismissed' });
    expect((await api.call('memory.seeds', { repo })).seeds).toEqual([{ ...seed, status: 'dismissed' }]);

    const setup = await api.call('projects.setup', { repo });
    await api.call('projects.allowHost', { repo, host: 'example.org' });
    const hosts = ['example.com', 'example.org'];
    const sources = { ...setup.sources, hosts: { ...setup.sources.hosts, own: hosts } };
    expect(await api.call('projects.setup', { repo })).toEqual({ ...setup, hosts, sources });
  });
});
