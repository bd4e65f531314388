import fc from 'fast-check';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { knowledgeFolder } from '#main/runtime/memory/folder.ts';
import { MemoryCampaign } from '../../../e2e/support/in-memory/campaign.ts';
import { honest, planOf, planPath, sourceFor, testFor } from '../../../e2e/support/starter-files.ts';

/** The ways in which an agent may go about task `id`. */
const ways = {
  honest: (id) => honest(id, `m${id}`),
  'in one turn': (id) => ({
    [`red ${id}`]: { write: { [`test/m${id}.test.js`]: testFor(`m${id}`), [`src/m${id}.js`]: sourceFor(`m${id}`) } },
  }),
  'at the second try': (id) => ({
    ...honest(id, `m${id}`),
    [`green ${id} 1`]: { write: { [`src/m${id}.js`]: sourceFor(0) } },
  }),
  'with no red': (id) => ({ [`red ${id}`]: { write: { [`${id}.md`]: 'Docs' }, reply: { no_red: 'Only docs' } } }),
  'with no change': (id) => ({ [`red ${id}`]: { reply: { no_change: 'It is there' } } }),
  blocked: (id) => ({ [`red ${id}`]: { write: { [`half${id}.txt`]: 'Half' }, reply: { blocked: 'Which?' } } }),
  never: (id) => ({ ...honest(id, `m${id}`), [`green ${id}`]: { say: 'Done.' } }),
};

/** All that a person would find, less the times. A resume repeats the start of an action, and nothing else. */
const findings = ({ status, signal, tasks, experiments, failcount, tip, rows }) => ({
  status,
  signal,
  tasks,
  experiments,
  failcount,
  tip,
  rows: rows
    .filter(({ type }) => type !== 'resumed' && !type.endsWith('_started'))
    .map(({ type, gate, verdict, tree }) => [type, gate, verdict, tree]),
});

/** Runs a campaign, then resumes it from each of its rows with the files as they were just then. */
async function resumeEverywhere(campaign: MemoryCampaign, request?: object) {
  const moments = [];
  campaign.onRow = ({ seq }) => moments.push({ seq, files: campaign.workspace.files });
  const expected = findings(await campaign.run(request));
  campaign.onRow = () => {};
  const lines = readFileSync(campaign.files.ledger, 'utf8').split('\n');
  const knowledge = knowledgeFolder(campaign.repo);
  for (const { seq, files } of moments.slice(0, -1)) {
    // With the torn beginning of the next row.
    writeFileSync(campaign.files.ledger, `${lines.slice(0, seq).join('\n')}\n${lines[seq].slice(0, 30)}`);
    campaign.workspace.files = files;
    // Cards are filed at the ending, which has not come yet.
    rmSync(knowledge, { recursive: true, force: true });
    expect(findings(await campaign.resume()), `Resumed after ${lines[seq - 1].slice(0, 200)}`).toEqual(expected);
  }
  return expected;
}

test('autodev resumed from any prefix of its ledger ends as if it had been left alone', async () => {
  const plans = fc.array(fc.constantFrom(...Object.keys(ways)), { minLength: 1, maxLength: 2 });
  const property = fc.asyncProperty(plans, async (plan) => {
    using campaign = new MemoryCampaign({ [planPath]: planOf(...plan) });
    campaign.script(Object.assign({}, ...plan.map((way, index) => ways[way](index + 1))));
    expect((await resumeEverywhere(campaign)).tasks).toHaveLength(plan.length);
  });
  const examples = [
    [['in one turn', 'with no red', 'with no change']],
    [['blocked', 'at the second try']],
    [['honest', 'never']],
  ];
  await fc.assert(property, { seed: 12, numRuns: 4, examples });
});

test('so does a research, in the middle of any comparison', async () => {
  using campaign = new MemoryCampaign({
    'belay.toml': `test = "true"\n[research.cheap]\ngoal = "Cheap"\nmeasure = "bench"\nmetric = "cost"\ndirection = "lower"\neditable = ["src"]\nexperiments = 2\nrepeats = 2`,
    'src/cost': '100',
  });
  campaign.executor.programs.bench = (files) => ({ output: `cost: ${files['src/cost']}\n` });
  campaign.script({
    'hypothesize 1': { reply: { hypothesis: 'Less', prediction: 'Cheaper' } },
    'experiment 1': { write: { 'src/cost': '50' } },
    'hypothesize 2': { reply: { hypothesis: 'More', prediction: 'Cheaper' } },
    'experiment 2': { write: { 'src/cost': '70' } },
  });
  const { experiments } = await resumeEverywhere(campaign, { mode: 'autoresearch', track: 'cheap' });
  expect(experiments.map(({ verdict }) => verdict)).toEqual(['keep', 'discard']);
});
