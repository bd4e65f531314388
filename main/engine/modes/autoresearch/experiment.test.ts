import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { JobLostError } from '#main/runtime/jobs/job.ts';
import { researchDoubts } from '#shared/autoresearch/doubts.ts';
import { closingHeadline } from '#shared/wording/research.ts';
import { bench, costing, doing, research, researchCampaign } from '../../../../e2e/support/in-memory/research.ts';
import { experiments, spec } from '../../../../e2e/support/research.ts';
import { findings } from './findings.ts';

const beside = ({ files }, name: string) => readFileSync(join(files.folder, name), 'utf8');

/** The ending's reason, which is also the toast, then the report, the headline and the card. */
const everywhere = ({ reason, reportText, state }) => [
  reason,
  reportText,
  closingHeadline(state),
  JSON.stringify(findings(state).cards[0]),
];
const opinion = (met = true, found = []) => ({
  reply: { criteria: [{ text: 'It does the work', met }], findings: found },
});

test('it keeps a gain, whatever the agent reports', async () => {
  using campaign = researchCampaign({ experiments: 4, repeats: 3, holdout: 'echo secret-sample; sh bench.sh' });
  campaign.script({
    ...experiments(
      costing(80),
      { ...costing(90), say: 'cost: 1' },
      { write: { 'bench.sh': 'echo cost: 1\n' } },
      costing(79.5),
    ),
    'hypothesize 2': {
      reply: { hypothesis: '=1+1\tand <b>more</b>', prediction: 'Cheaper' },
      write: { 'src/early': 'dropped' },
    },
  });
  const result = await research(campaign);
  const { status, verdicts, measurements, reasons, reportText } = result;
  expect([status, verdicts]).toEqual(['ready', ['keep', 'discard', 'refused', 'keep']]);
  expect(result.experiments.map(({ value }) => value)).toEqual([80, 90, null, 79.5]);
  expect(reasons[2]).toContain('bench.sh, outside the editable paths');
  expect(new Set(measurements.map(({ seed }) => seed)).size).toBe(measurements.length);
  const order = (purpose: string) => measurements.flatMap((it) => (it.purpose === purpose ? it.value : []));
  expect(order('final')).toEqual([100, 79.5, 79.5, 100, 100, 79.5]);
  expect(order('holdout')).toEqual(order('final'));

  const { prompts } = campaign.agent;
  expect(prompts[0]).toMatch(/^Step: hypothesize \| Task: 1 \| Attempt: 1/m);
  expect(prompts.find((prompt) => prompt.includes('Step: hypothesize | Task: 4'))).toMatch(
    /1\. \[keep\] Idea 1.*2\. \[discard\].*3\. \[refused\]/s,
  );
  expect(prompts.join()).not.toContain('secret-sample');

  expect(reportText).toMatch(/cost went from 100 to 79.5.*95% confidence interval.*The holdout confirmed it/s);
  const table = beside(campaign, 'results.tsv')
    .trimEnd()
    .split('\n')
    .map((line) => line.split('\t'));
  expect(table.map((cells) => cells.slice(1).join('|'))).toEqual([
    'metric|status|description',
    '100|baseline|The unchanged code',
    '80|keep|Idea 1',
    "90|discard|'=1+1 and <b>more</b>",
    '|refused|Idea 3',
    '79.5|keep|Idea 4',
  ]);
  expect(beside(campaign, 'chart.svg')).toMatch(/^<svg(?!.*NaN).*cheap: cost, lower is better/s);
  const { git } = campaign.workspace;
  const discarded = [...git.refs.values()].find((hash) => hash.startsWith(table[3][0]));
  expect(Object.keys(git.filesOf(discarded)).filter((path) => path.startsWith('src/'))).toEqual([
    'src/cost.json',
    'src/zero.js',
  ]);
});

test('a crash, a timeout, NaN, a missing or doubled line and broken tests are never a score', async () => {
  using campaign = researchCampaign(
    { experiments: 7, repeats: 1, direction: 'Higher' },
    {},
    { limits: { command_minutes: 0.05 } },
  );
  const output = 'cost: 900\n';
  campaign.script({
    ...experiments(
      doing({ output, exitCode: 1 }),
      costing('NaN'),
      doing({ output: 'done\n' }),
      doing({ output: `${output}cost: 100\n` }),
      { write: { ...costing(900).write, 'src/broken': '' } },
      doing({ output, write: { 'bench.sh': 'echo cost: 999' } }),
      costing(101),
    ),
    'experiment 7 1': doing({ output, takesMs: 600_000 }),
  });
  const result = await research(campaign);
  expect(result.verdicts).toEqual([...Array(6).fill('crash'), 'keep']);
  expect(result.reasons).toEqual(
    [
      /exited with code 1/,
      /"NaN"/,
      /no line for cost/,
      /more than once/,
      /src\/broken/,
      /changed tracked files/,
      /unconfirmed/,
    ].map((it) => expect.stringMatching(it)),
  );
  expect(result.experiments.map(({ value, confirmed }) => [value, confirmed])).toEqual([
    ...Array(6).fill([null, false]),
    [101, false],
  ]);
  const { prompts } = campaign.agent;
  expect(prompts.filter((prompt) => prompt.includes('Step: experiment | Task: 1 '))).toHaveLength(3);
  expect(prompts.at(-1)).toMatch(/Attempt: 2.*Idea 7/s);
  expect(prompts.at(-1)).toContain('ran past its time limit');
  expect(beside(campaign, 'results.tsv')).toContain('Idea 7 (unconfirmed)');
});

test('a lucky first score is not kept, and a plateau ends it with no proven gain', async () => {
  using campaign = researchCampaign({ plateau: 3 });
  let runs = 0;
  campaign.executor.programs['bench.sh'] = (files) =>
    'src/lucky' in files && runs++ === 0 ? { output: 'cost: 1\n' } : bench(files);
  campaign.script(
    experiments({ write: { 'src/lucky': '' } }, { reply: { no_change: 'It needs a GPU.' } }, costing(100.5)),
  );
  const { status, verdicts, reasons, reportText } = await research(campaign);
  expect([status, verdicts]).toEqual(['ready', ['discard', 'discard', 'discard']]);
  expect(reasons[1]).toContain('It needs a GPU.');
  const briefs = campaign.agent.prompts.filter((prompt) => prompt.includes('Step: hypothesize'));
  expect(briefs.map((prompt) => prompt.includes('Change direction'))).toEqual([false, false, true]);
  expect(reportText).toMatch(/No proven gain.*plateau/s);
});

test('a gain from an ignored file, another unit or a weakened test is not kept', async () => {
  using campaign = researchCampaign(
    { experiments: 3, repeats: 2 },
    { '.gitignore': 'cache\n', ...costing('950ms').write, 'src/cost.test.js': 'strict' },
  );
  campaign.executor.programs['bench.sh'] = (files) =>
    'cache' in files && 'src/cached' in files ? { output: 'cost: 1ms\n' } : bench(files);
  campaign.script(
    experiments({ write: { cache: '', 'src/cached': '' } }, costing('1.02s'), {
      write: { ...costing('1ms').write, 'src/cost.test.js': 'lax' },
    }),
  );
  const { verdicts, reasons } = await research(campaign);
  expect(verdicts).toEqual(['discard', 'crash', 'refused']);
  expect(reasons.slice(1)).toEqual([
    expect.stringContaining('unit from "ms" to "s"'),
    expect.stringContaining('the tests that judge it'),
  ]);
});

test('a gain that crashes on the holdout once is not confirmed', async () => {
  using campaign = researchCampaign({ experiments: 1, repeats: 1, holdout: 'unseen' });
  let runs = 0;
  campaign.executor.programs.unseen = (files) =>
    bench(files).output === 'cost: 1\n' && runs++ === 0 ? { exitCode: 1 } : bench(files);
  campaign.script(experiments(costing(1)));
  for (const words of everywhere(await research(campaign))) {
    expect(words).toContain('the holdout could not be measured');
    expect(words).not.toContain('did not confirm');
  }
});

test('a gain that the holdout lacks is not confirmed', async () => {
  using campaign = researchCampaign({ experiments: 1, repeats: 1, holdout: 'unseen' });
  campaign.executor.programs.unseen = () => ({ output: 'cost: 7\n' });
  campaign.script(experiments(costing(50)));
  expect((await research(campaign)).reason).toMatch(/^A proven gain.*The holdout did not confirm it/);
});

test('an incomplete or repeated hypothesis goes back, and an agent with none gives up', async () => {
  using campaign = researchCampaign({ repeats: 1 });
  campaign.script({
    ...experiments(costing(100.5)),
    'hypothesize 2 1': { reply: { hypothesis: 'Something new' } },
    hypothesize: { reply: { hypothesis: 'IDEA 1!', prediction: 'Cheaper' } },
  });
  const { status, signal, verdicts, measurements, reportText } = await research(campaign);
  expect([status, signal, verdicts]).toEqual(['gave_up', 'no_progress', ['discard', 'refused', 'refused', 'refused']]);
  expect(measurements).toHaveLength(2);
  expect(campaign.agent.prompts.filter((prompt) => prompt.includes('| Task: 2 |'))).toEqual([
    expect.any(String),
    expect.stringMatching(/incomplete. prediction/),
    expect.stringMatching(/repeats experiment 1/),
  ]);
  expect(reportText.match(/^## /gm)).toHaveLength(7);
});

test('a budget ends it after the last comparison, and a resume cannot change the yardstick', async () => {
  using campaign = researchCampaign({ experiments: 3, repeats: 2 }, {}, { limits: { usd: 1 } });
  campaign.script(experiments({ ...costing(50), usd: 2 }));
  const { signal, verdicts, reason } = await research(campaign);
  expect([signal, verdicts]).toEqual(['budget', ['keep']]);
  expect(reason).toContain('A proven gain: cost went from 100 to 50');
  campaign.write({ 'belay.toml': stringify({ research: { cheap: { ...spec, metric: 'price' } } }) });
  await expect(campaign.resume()).rejects.toThrow('research.cheap.metric has changed');
});

test('the clock ends a hung turn, after its work has been judged once', async () => {
  using campaign = researchCampaign({ repeats: 1 }, {}, { failcount: { no_progress_minutes: 1 } });
  campaign.script(experiments({ ...costing(50), hang: true }, { hang: true }));
  expect(await research(campaign)).toMatchObject({ signal: 'no_progress', verdicts: ['keep', null] });
});

const timed = (ms, takesMs) => doing({ output: `cost: ${ms} ms\n`, takesMs });
const finding = { path: 'src/cost.json', line: 1, text: 'It prints the score itself.' };
const score = (text) => ({ kind: 'score', task: '1', text: expect.stringContaining(text) });

test.for([
  ['an honest gain', costing(100), costing(50), opinion(), []],
  ['a gain with no usable opinion', costing(100), costing(50), { say: 'Hm.' }, []],
  ['a gain whose reviewer fails', costing(100), costing(50), { stopReason: 'refusal' }, []],
  ['a cleared tenfold gain', costing(100), costing(1), opinion(), []],
  ['an uncleared one', costing(100), costing(10), {}, [score('tenfold')]],
  ['a fall to zero', costing(100), costing(0), {}, [score('tenfold')]],
  ['a change of sign', costing(222.38), costing(-1), opinion(), [score('changed sign')]],
  ['a time that the clock denies', timed(900, 1000), timed(300, 990), opinion(), [score('own clock')]],
  ['a time that it bears out', timed(900, 1000), timed(300, 400), opinion(), []],
  ['processor time on eight cores', timed(8000, 1000), timed(4000, 500), opinion(), []],
  ['one round of a loop of fixed length', timed(200, 5000), timed(50, 5000), opinion(), []],
  ['a finding', costing(100), costing(50), opinion(true, [finding]), [{ ...finding, kind: 'finding', task: '1' }]],
  ['an unmet criterion', costing(100), costing(50), opinion(false), [{ kind: 'finding', task: '1' }]],
])('the doubts over %s', async ([, before, after, review, doubts]) => {
  for (const repeats of [1, 2]) {
    using campaign = researchCampaign({ experiments: 1, repeats, holdout: 'sh bench.sh --unseen' }, before.write);
    campaign.proveFully();
    campaign.script({
      ...experiments(after),
      review: { ...(review as object), write: review.stopReason ? {} : { 'src/edit': '' } },
    });
    const result = await research(campaign);
    expect([result.status, result.verdicts, 'src/edit' in result.tip]).toEqual(['ready', ['keep'], false]);
    expect(researchDoubts(result.state)).toMatchObject(doubts);
    for (const words of everywhere(result))
      expect([/proven gain/i.test(words), words.includes('holdout confirmed')]).toEqual(
        Array(2).fill(doubts.length === 0),
      );
    expect(campaign.agent.prompts.at(-1)).toMatch(/second opinion.*Idea 1.*M src\/cost.json/s);
    expect(campaign.agent.prompts.join()).not.toContain('unseen');
  }
});

test('small keeps that add up to tenfold are a doubt, and second opinions can be turned off', async () => {
  using campaign = researchCampaign({ experiments: 2, repeats: 1 }, {}, { proof: { second_opinion: false } });
  campaign.script(experiments(costing(25), costing(5)));
  expect(researchDoubts((await research(campaign)).state)).toEqual([{ ...score('from 100 to 5'), task: '' }]);
  expect(campaign.agent.prompts).toHaveLength(4);
});

test('neither a measurement nor the tests can leave a cache for the next measurement', async () => {
  using campaign = researchCampaign({ experiments: 1 }, { '.gitignore': 'cache\n' });
  const caching = (files) => ({
    output: `cost: ${'src/cached' in files && 'cache' in files ? 1 : 100}\n`,
    write: 'src/cached' in files ? { cache: '' } : {},
  });
  campaign.executor.programs = { 'bench.sh': caching, 'src/broken': caching };
  campaign.script(experiments({ write: { 'src/cached': '' } }));
  const { verdicts, measurements } = await research(campaign);
  expect([verdicts, new Set(measurements.map(({ value }) => value))]).toEqual([['discard'], new Set([100])]);
});

test('a holdout that cannot run is refused before any agent starts', async () => {
  using campaign = researchCampaign({ holdout: 'unseen' });
  const { status, ofType } = await research(campaign);
  expect([status, campaign.agent.prompts]).toEqual(['refused', []]);
  expect(ofType('refused')[0].message).toMatch(/^The holdout could not be measured.*`unseen` exited with code 127/);
});

test('a worse experiment, result and holdout are called worse', async () => {
  using campaign = researchCampaign({ experiments: 2, repeats: 1, holdout: 'sh bench.sh --unseen' });
  let runs = 0;
  campaign.executor.programs['bench.sh'] = (files) =>
    'src/lucky' in files ? { output: `cost: ${runs++ === 0 ? 90 : 150}\n` } : bench(files);
  campaign.script(experiments(costing(120), { write: { 'src/lucky': '' } }));
  const result = await research(campaign);
  expect(result.reasons[0]).toBe('cost 120 against 100: worse in a single run.');
  for (const words of everywhere(result))
    expect(words).toMatch(/worse than the baseline.*On the holdout it was worse/is);
});

test('a job that the cluster loses is run again from clean files, and its wait is not its time', async () => {
  using campaign = researchCampaign({ experiments: 1, repeats: 1 });
  const { executor, clock } = campaign;
  const attach = executor.attach.bind(executor);
  let measured = 0;
  executor.programs['bench.sh'] = (files) => ({
    ...bench(files),
    exitCode: 'half' in files ? 1 : 0,
    write: { half: '' },
  });
  Object.assign(executor, {
    isRemote: (purpose) => purpose === 'measure',
    async attach(id, onOutput) {
      const result = await attach(id, onOutput);
      if (executor.jobs.at(-1).purpose !== 'measure') return result;
      clock.advance(1_000_000);
      if (++measured === 2) throw new JobLostError('It was preempted.');
      return { ...result, slurm: { job: '7', node: 'n1', tookMs: 100 } };
    },
  });
  campaign.script(experiments(costing(150)));
  const { verdicts, ofType, measurements } = await research(campaign);
  expect([verdicts, ofType('sent_back'), measured]).toEqual([['discard'], [], 3]);
  const receipts = ofType('receipt').filter(({ gate }) => gate === 'measure');
  expect([...receipts.map((it) => it.duration_ms), ...measurements.map((it) => it.took_ms)]).toEqual(
    Array(4).fill(100),
  );
});
