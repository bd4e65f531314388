import { writeFileSync } from 'node:fs';
import { stringify } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { approve } from '#main/services/runner/control.ts';
import { MemoryCampaign } from '../../../../e2e/support/in-memory/campaign.ts';
import { bench, costing } from '../../../../e2e/support/in-memory/research.ts';
import { experiments, spec } from '../../../../e2e/support/research.ts';

test('a drafted benchmark goes back until it gives a score and leaves the editable files alone', async () => {
  using campaign = new MemoryCampaign({ ...costing(100).write, 'belay.toml': 'test = "true"' });
  campaign.executor.programs['bench.sh'] = (files) =>
    files['bench.sh'] === 'works' ? bench(files) : { output: 'nothing\n' };
  const { goal, ...reply } = spec;
  campaign.script({
    'benchmark 0 1': { write: { 'bench.sh': 'works', ...costing(900).write }, reply },
    'benchmark 0 2': { write: { 'bench.sh': 'echo nothing', ...costing(100).write }, reply },
    'benchmark 0 3': { write: { 'bench.sh': 'works' }, reply },
    ...experiments(costing(60)),
  });
  const waiting = await campaign.run({ mode: 'autoresearch', track: 'cheap', goal });
  expect([waiting.status, waiting.experiments]).toEqual(['waiting', []]);
  expect(waiting.ofType('sent_back').map(({ reason }) => reason)).toEqual([
    expect.stringContaining('src/cost.json'),
    expect.stringContaining('no line for cost'),
  ]);
  writeFileSync(campaign.files.draft, stringify({ ...spec, experiments: 1 }));
  expect((await campaign.resume(approve)).reason).toContain('cost went from 100 to 60');
});

describe('an edit to a drafted benchmark’s code', () => {
  const { goal, ...reply } = spec;
  async function drafted(campaign: MemoryCampaign) {
    campaign.executor.programs['src/broken'] = (tree) => ({ exitCode: 'src/broken' in tree ? 1 : 0 });
    campaign.executor.programs['bench.sh'] = (files) => {
      const { output } = bench(files);
      return { output: { broken: 'nothing\n', mine: output.replace('\n', '0\n') }[files['bench.sh']] ?? output };
    };
    campaign.script({ benchmark: { write: { 'bench.sh': 'the agent’s' }, reply }, ...experiments(costing(60)) });
    await campaign.run({ mode: 'autoresearch', track: 'cheap', goal });
    writeFileSync(campaign.files.draft, stringify({ ...spec, experiments: 1 }));
  }
  const start = () => new MemoryCampaign({ ...costing(100).write, 'belay.toml': 'test = "test ! -e src/broken"' });

  test('is committed on approval, and the gain is counted from it', async () => {
    using campaign = start();
    await drafted(campaign);
    campaign.workspace.files['bench.sh'] = 'mine';
    const { tip, reason, state } = await campaign.resume(approve);
    expect([tip['bench.sh'], state.verdicts.noise.facts.outlook.level]).toEqual(['mine', 1000]);
    expect(state.commits.map(({ subject }) => subject)).toEqual([
      'Add a benchmark of cost',
      'Edit the benchmark by hand',
      'Idea 1',
    ]);
    expect(reason).toContain('cost went from 1000 to 600');
  });

  test('that breaks it can be mended by another', async () => {
    using campaign = start();
    await drafted(campaign);
    campaign.workspace.files['bench.sh'] = 'broken';
    expect((await campaign.resume(approve)).reason).toContain('The baseline cannot be measured');
    campaign.workspace.files['bench.sh'] = 'mended';
    const { tip, status } = await campaign.resume();
    expect([status, tip['bench.sh']]).toEqual(['ready', 'mended']);
  });

  test('that fails the tests is not committed', async () => {
    using campaign = start();
    await drafted(campaign);
    campaign.workspace.write({ 'src/broken': '' });
    const { reason, state } = await campaign.resume(approve);
    expect([reason, state.commits.length]).toEqual([expect.stringContaining('The tests fail with your edit'), 1]);
    campaign.workspace.write({ 'src/broken': null });
    expect((await campaign.resume()).status).toBe('ready');
  });

  test('is not taken once the agent has had another turn', async () => {
    using campaign = start();
    await drafted(campaign);
    campaign.onRow = (row) => row.type === 'turn_started' && campaign.stop();
    expect((await campaign.resume(approve)).status).toBe('stopped');
    campaign.onRow = () => {};
    campaign.workspace.files['bench.sh'] = 'left by a turn';
    const { tip, status } = await campaign.resume();
    expect([status, tip['bench.sh']]).toEqual(['ready', 'the agent’s']);
  });
});
