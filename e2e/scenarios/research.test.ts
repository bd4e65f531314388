import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { Project, promptsOf, readLines, whenAgentSays } from '../support/project.ts';
import { costing, experiments, research, researchProject, spec } from '../support/research.ts';

const beside = (campaign, name: string) => readFileSync(join(dirname(campaign.ledger), name), 'utf8');

test('it keeps a gain, whatever the agent reports, and the kept commits merge', async () => {
  await using project = researchProject({ experiments: 4, repeats: 3, holdout: 'echo secret-sample; sh bench.sh' });
  project.script({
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
  const { exitCode, json, verdicts, measurements, reasons } = await research(project);
  expect([exitCode, json.status, json.branch]).toEqual([0, 'ready', 'autoresearch/cheap']);
  expect(verdicts).toEqual(['keep', 'discard', 'refused', 'keep']);
  expect(json.experiments.map(({ value }) => value)).toEqual([80, 90, null, 79.5]);
  expect(reasons[2]).toContain('bench.sh, outside the editable paths');
  expect(new Set(measurements.map(({ seed }) => seed)).size).toBe(measurements.length);
  const order = (purpose: string) => measurements.flatMap((it) => (it.purpose === purpose ? it.value : []));
  expect(order('final')).toEqual([100, 79.5, 79.5, 100, 100, 79.5]);
  expect(order('holdout')).toEqual(order('final'));

  const prompts = promptsOf(json);
  expect(prompts[0]).toMatch(/^Step: hypothesize \| Task: 1 \| Attempt: 1/);
  expect(prompts.find((prompt) => prompt.startsWith('Step: hypothesize | Task: 4'))).toMatch(
    /1\. \[keep\] Idea 1.*2\. \[discard\].*3\. \[refused\]/s,
  );
  expect(prompts.join()).not.toContain('secret-sample');

  expect(readFileSync(json.report, 'utf8')).toMatch(
    /cost went from 100 to 79.5.*95% confidence interval.*The holdout confirmed it/s,
  );
  const table = beside(json, 'results.tsv')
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
  expect(beside(json, 'chart.svg')).toMatch(/^<svg(?!.*NaN).*cheap: cost, lower is better/s);
  expect(
    execFileSync('git', ['ls-tree', '-r', '--name-only', table[3][0], 'src'], {
      cwd: json.workspace,
      encoding: 'utf8',
    }),
  ).toBe('src/cost.sh\nsrc/zero.js\n');

  expect((await project.belay('merge', json.id, '--through', '1')).json.status).toBe('merged');
  expect(project.read('src/cost.sh')).toBe('echo cost: 80\n');
  await project.belay('merge', json.id, '--undo');
  expect((await project.belay('merge', json.id)).json.status).toBe('merged');
  expect(project.git('log', '-1', '--format=%b')).toBe('- Idea 1 (confirmed)\n- Idea 4 (confirmed)');
});

test('a crash, a timeout, NaN, a missing or doubled line and broken tests are never a score', async () => {
  await using project = researchProject(
    { experiments: 7, repeats: 1, direction: 'Higher' },
    {},
    { limits: { command_minutes: 0.05 } },
  );
  const running = (script: string) => ({ write: { 'src/cost.sh': script } });
  project.script({
    ...experiments(
      running('echo cost: 900; exit 1'),
      costing('NaN'),
      running('echo done'),
      running('echo cost: 900; echo cost: 100'),
      { write: { ...costing(900).write, 'src/broken': '' } },
      running('echo cost: 900; echo "echo cost: 999" >bench.sh'),
      costing(101),
    ),
    'experiment 7 1': running('echo cost: 900; sleep 600'),
  });
  const { json, verdicts, reasons } = await research(project);
  expect(verdicts).toEqual([...Array(6).fill('crash'), 'keep']);
  expect(reasons).toEqual(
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
  expect(json.experiments.map(({ value, confirmed }) => [value, confirmed])).toEqual([
    ...Array(6).fill([null, false]),
    [101, false],
  ]);
  const prompts = promptsOf(json);
  expect(prompts.filter((prompt) => prompt.startsWith('Step: experiment | Task: 1 '))).toHaveLength(3);
  expect(prompts.at(-1)).toMatch(/Attempt: 2.*Idea 7/s);
  expect(prompts.at(-1)).toContain('ran past its time limit');
  expect(beside(json, 'results.tsv')).toContain('Idea 7 (unconfirmed)');
});

test('a lucky first score is not kept, and a plateau ends it with no proven gain', async () => {
  await using project = researchProject({ plateau: 3 });
  const lucky = { write: { 'src/cost.sh': 'test -e ~/ran && echo cost: 100 || echo cost: 1; touch ~/ran' } };
  project.script(experiments(lucky, { reply: { no_change: 'It needs a GPU.' } }, costing(100.5)));
  const { exitCode, json, verdicts, reasons } = await research(project);
  expect([exitCode, json.status, verdicts]).toEqual([0, 'ready', ['discard', 'discard', 'discard']]);
  expect(reasons[1]).toContain('It needs a GPU.');
  expect(
    promptsOf(json)
      .filter((prompt) => prompt.startsWith('Step: hypothesize'))
      .map((prompt) => prompt.includes('Change direction')),
  ).toEqual([false, false, true]);
  expect(readFileSync(json.report, 'utf8')).toMatch(/No proven gain.*plateau/s);
  expect((await project.belay('merge', json.id)).exitCode).toBe(4);
});

test('a gain from an ignored file, another unit or a weakened test is not kept', async () => {
  const files = { '.gitignore': 'cache\n', 'src/cost.sh': 'echo cost: 950ms', 'src/cost.test.js': 'strict' };
  await using project = researchProject({ experiments: 3, repeats: 2 }, files);
  project.script(
    experiments(
      { write: { cache: '', 'src/cost.sh': 'test -e cache && echo cost: 1ms || echo cost: 950ms' } },
      costing('1.02s'),
      { write: { ...costing('1ms').write, 'src/cost.test.js': 'lax' } },
    ),
  );
  const { verdicts, reasons } = await research(project);
  expect(verdicts).toEqual(['discard', 'crash', 'refused']);
  expect(reasons.slice(1)).toEqual([
    expect.stringContaining('unit from "ms" to "s"'),
    expect.stringContaining('the tests that judge it'),
  ]);
});

test('a gain that the holdout lacks, or that crashes on it once, is not confirmed', async () => {
  const crashesOnce = 'sh bench.sh | grep -qx "cost: 1" && mkdir ~/crashed && exit 1; sh bench.sh';
  await using flaky = researchProject({ experiments: 1, repeats: 1, holdout: crashesOnce });
  flaky.script(experiments(costing(1)));
  expect((await research(flaky)).json.reason).toContain('the holdout could not be measured');

  await using overfitted = researchProject({ experiments: 1, repeats: 1, holdout: 'echo cost: 7' });
  overfitted.script(experiments(costing(1)));
  expect((await research(overfitted)).json.reason).toMatch(/^A proven gain.*The holdout did not confirm it/);
});

test('a measurement runs with the agent gone, fresh scratch, a data set and a lasting home', async () => {
  const script = `
    rm -f pulse; sleep 0.2; test -e pulse && exit 1
    test -e "$TMPDIR/left" && exit 2; touch "$TMPDIR/left"
    echo x >>~/runs; echo cost: $(($(cat "$DATA") + $(wc -l <~/runs)))`;
  await using project = researchProject(
    { experiments: 1, repeats: 1 },
    { 'bench.sh': script, '.gitignore': 'pulse\n' },
  );
  project.write({ [join(project.folder, 'data', 'set')]: '40' });
  project.env.DATA = join(project.folder, 'data', 'set');
  project.configure({}, { read: [join(project.folder, 'data')], env: ['DATA'] });
  project.script(experiments({ ...costing(1), background: 'while :; do date +%N >pulse; sleep 0.01; done' }));
  expect((await research(project)).measurements.map(({ value }) => value)).toEqual([41, 42]);
});

test('two campaigns never measure at the same time', async () => {
  const measure = 'echo began $(date +%s%N); sleep 0.2; echo ended $(date +%s%N); echo cost: 1';
  await using project = researchProject();
  project.commit({
    'belay.toml': stringify({
      test: '',
      research: Object.fromEntries(['a', 'b'].map((name) => [name, { ...spec, measure, experiments: 1 }])),
    }),
  });
  project.script(experiments(costing(2)));
  const runs = await Promise.all(['a', 'b'].map((name) => project.belay('research', name)));
  const moments = runs.flatMap(({ json }) =>
    readLines(json.ledger)
      .filter((row) => row.type === 'receipt' && row.gate === 'measure')
      .flatMap(({ output }) => [...beside(json, `output/${output}`).matchAll(/^(began|ended) (\d+)$/gm)]),
  );
  expect(
    moments
      .toSorted((a, b) => a[2].localeCompare(b[2]))
      .map((moment) => moment[1])
      .join(' '),
  ).toBe(Array(12).fill('began ended').join(' '));
});

test('an incomplete or repeated hypothesis goes back, and an agent with none gives up', async () => {
  await using project = researchProject({ repeats: 1 });
  project.script({
    ...experiments(costing(100.5)),
    'hypothesize 2 1': { reply: { hypothesis: 'Something new' } },
    hypothesize: { reply: { hypothesis: 'IDEA 1!', prediction: 'Cheaper' } },
  });
  const { exitCode, json, verdicts, measurements } = await research(project);
  expect([exitCode, json.signal, verdicts]).toEqual([3, 'no_progress', ['discard', 'refused', 'refused', 'refused']]);
  expect(measurements).toHaveLength(2);
  const rounds = promptsOf(json).filter((prompt) => prompt.includes('| Task: 2 |'));
  expect(rounds).toEqual([
    expect.any(String),
    expect.stringMatching(/incomplete. prediction/),
    expect.stringMatching(/repeats experiment 1/),
  ]);
  expect(readFileSync(json.report, 'utf8').match(/^## /gm)).toHaveLength(7);
});

test('a budget ends it after the last comparison, and a stop or a kill loses no result', async () => {
  await using project = researchProject({ experiments: 3, repeats: 2 }, {}, { limits: { usd: 1 } });
  project.script(
    experiments(
      { ...costing(50), usd: 2 },
      { ...costing(40), say: 'thinking', hang: true },
      { ...costing(30), say: 'pondering', hang: true },
    ),
  );
  const first = await research(project);
  expect([first.exitCode, first.json.signal, first.verdicts]).toEqual([3, 'budget', ['keep']]);
  expect(first.json.reason).toContain('A proven gain: cost went from 100 to 50');
  expect((await research(project)).exitCode).toBe(4);

  await research(project, '--resume', '--detach', '--hint', 'Try harder');
  await whenAgentSays(first.json, 'thinking');
  expect((await project.belay('stop', first.json.id)).json.status).toBe('stopped');
  project.script(experiments({}, {}, { ...costing(30), say: 'pondering', hang: true }));
  const doomed = project.spawn('research', 'cheap', '--resume');
  await whenAgentSays(first.json, 'pondering');
  doomed.kill('SIGKILL');
  await doomed;

  project.write({ 'belay.toml': stringify({ research: { cheap: { ...spec, metric: 'price' } } }) });
  expect((await research(project, '--resume')).json.error.message).toContain('research.cheap.metric has changed');
  project.git('checkout', 'belay.toml');
  project.script({});
  const last = await research(project, '--resume');
  expect([last.json.id, last.json.status, last.verdicts]).toEqual([first.json.id, 'ready', ['keep', 'keep', 'keep']]);
  expect(last.json.reason).toContain('cost went from 100 to 30');
  expect(promptsOf(last.json).join()).toContain('Try harder');
});

test('the clock ends a hung turn, after its work has been judged once', async () => {
  await using project = researchProject({ repeats: 1 }, {}, { failcount: { no_progress_minutes: 0.04 } });
  project.script(experiments({ ...costing(50), hang: true }, { hang: true }));
  const { json, verdicts } = await research(project);
  expect([json.signal, verdicts]).toEqual(['no_progress', ['keep', null]]);
});

test('with no benchmark, the agent drafts one, and a person approves it with its noise in view', async () => {
  await using project = new Project({ 'src/cost.sh': 'echo cost: 100\n', 'belay.toml': 'test = "true"' });
  const { goal, ...reply } = spec;
  project.script({
    'benchmark 0 1': { write: { 'bench.sh': '. src/cost.sh\n', ...costing(900).write }, reply },
    'benchmark 0 2': { write: { 'bench.sh': 'echo nothing\n', ...costing(100).write }, reply },
    'benchmark 0 3': { write: { 'bench.sh': '. src/cost.sh\n' }, reply },
    ...experiments(costing(60)),
  });
  const waiting = await research(project, '--goal', goal);
  expect([waiting.exitCode, waiting.json.status, waiting.json.experiments]).toEqual([5, 'waiting', []]);
  expect(waiting.rows.flatMap((row) => (row.type === 'sent_back' ? row.reason : []))).toEqual([
    expect.stringContaining('src/cost.sh'),
    expect.stringContaining('no line for cost'),
  ]);
  expect(waiting.stderr).toMatch(/cost is 100.*no noise.*time for about \d+ experiments/);

  const draft = join(dirname(waiting.json.ledger), 'draft-plan.md');
  project.write({ [draft]: `${project.read(draft)}\nexperimnets = 1\n` });
  expect((await project.belay('approve', waiting.json.id)).json.error.message).toContain('unknown key experimnets');
  project.write({ [draft]: stringify({ ...spec, experiments: 1 }) });
  const { json } = await project.belay('approve', waiting.json.id);
  expect(json.reason).toContain('cost went from 100 to 60');
  await project.belay('merge', json.id);
  expect(project.git('log', '--format=%s', 'HEAD^..HEAD^2')).toBe('Idea 1\nAdd a benchmark of cost');
});

test('a dry run shows the noise, and bad input is refused before any agent starts', async () => {
  await using project = researchProject(
    { editable: ['src', '*.sh'] },
    { 'bench.sh': 'echo x >>~/runs; echo cost: $((100 + $(wc -l <~/runs)))' },
  );
  const { json } = await research(project, '--dry-run');
  expect(json).toMatchObject({
    values: [101, 102, 103, 104, 105],
    level: 103,
    deviation: Math.sqrt(2.5),
    warnings: [expect.stringContaining('bench.sh')],
  });
  expect(json.smallestGain / json.deviation).toBeCloseTo(2.5, 0);

  project.commit({ 'bench.sh': 'echo took 4 ms' });
  const refused = await research(project);
  expect([refused.exitCode, refused.json.error.message]).toEqual([
    4,
    expect.stringMatching(/no line for cost.*`cost: 41.7`.*took 4 ms/s),
  ]);
  expect(await project.belay('research', 'dear')).toMatchObject({
    exitCode: 2,
    json: { error: { message: expect.stringContaining('Use one of: cheap') } },
  });
  for (const [wrong, words] of [
    [{ direction: 'down' }, 'research.cheap.direction'],
    [{ pattern: '(a)(b)' }, 'exactly one group'],
    [{ experiments: 1e6 }, 'research.cheap.experiments'],
  ] as const) {
    project.write({ 'belay.toml': stringify({ research: { cheap: { ...spec, ...wrong } } }) });
    expect(await research(project)).toMatchObject({
      exitCode: 2,
      json: { error: { message: expect.stringContaining(words) } },
    });
  }
});
