import jStat from 'jstat';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { Project, promptsOf, readLines, whenAgentSays } from '../support/project.ts';
import { costing, experiments, research, researchProject, spec } from '../support/research.ts';

const beside = (campaign, name: string) => readFileSync(join(dirname(campaign.ledger), name), 'utf8');

test('it keeps the gains, and the kept commits merge', { tags: 'slow' }, async () => {
  await using project = researchProject({ experiments: 3, repeats: 2 });
  project.script(experiments(costing(80), costing(90), costing(79.5)));
  const { exitCode, json, verdicts } = await research(project);
  expect([exitCode, json.status, json.branch]).toEqual([0, 'ready', 'autoresearch/cheap']);
  expect(verdicts).toEqual(['keep', 'discard', 'keep']);
  const [discarded] = beside(json, 'results.tsv').split('\n')[3].split('\t');
  expect(project.git('-C', json.workspace, 'show', `${discarded}:src/cost.sh`)).toBe('echo cost: 90');

  expect((await project.belay('merge', json.id, '--through', '1')).json.status).toBe('merged');
  expect(project.read('src/cost.sh')).toBe('echo cost: 80\n');
  await project.belay('merge', json.id, '--undo');
  expect((await project.belay('merge', json.id)).json.status).toBe('merged');
  expect(project.git('log', '-1', '--format=%b')).toBe('- Idea 1 (confirmed)\n- Idea 3 (confirmed)');
});

test('a measurement runs with the agent gone, fresh scratch, a data set and only what setup left, and no gain merges nothing', async () => {
  const script = `
    rm -f pulse; sleep 0.2; test -e pulse && exit 1
    test -e "$TMPDIR/left" && exit 2; touch "$TMPDIR/left"
    for file in ~/runs "$PNPM_HOME/runs" deps/runs /tmp/runs /dev/shm/runs stray; do echo x >>"$file"; cat "$file"; done >"$TMPDIR/all"
    echo cost: $(($(cat "$DATA") + $(cat ~/download deps/built | wc -l) + $(wc -l <"$TMPDIR/all")))
    rm ~/download; echo x >>deps/built`;
  await using project = researchProject(
    { experiments: 1, repeats: 1 },
    { 'bench.sh': script, '.gitignore': 'pulse\ndeps\n' },
    { setup: 'mkdir -p deps; echo x | tee ~/download >deps/built', test: 'test -e src/plant && echo x >>~/runs; true' },
  );
  project.write({ [join(project.folder, 'data', 'set')]: '40' });
  project.env.DATA = join(project.folder, 'data', 'set');
  project.configure({}, { read: [join(project.folder, 'data')], env: ['DATA'] });
  project.script(
    experiments({ write: { 'src/plant': '' }, background: 'while :; do date +%N >pulse; sleep 0.01; done' }),
  );
  const { exitCode, json, measurements } = await research(project);
  expect([exitCode, measurements.map(({ value }) => value)]).toEqual([0, [48, 48]]);
  expect((await project.belay('merge', json.id)).exitCode).toBe(4);
});

test('what a measurement wrote before its runner was killed does not reach the resume', { tags: 'slow' }, async () => {
  const script =
    'echo x >>~/runs; test -e src/slow && test -n "$HANG" && touch hung && sleep 600; echo cost: $(wc -l <~/runs)';
  await using project = researchProject({ experiments: 1, repeats: 1 }, { 'bench.sh': script });
  project.env.HANG = '1';
  project.configure({}, { env: ['HANG'] });
  project.script(experiments({ write: { 'src/slow': '' } }));
  const doomed = project.spawn('research', 'cheap');
  await expect.poll(() => existsSync(`${project.repo}.belay/w1/hung`), { timeout: 60_000 }).toBe(true);
  doomed.kill('SIGKILL');
  await doomed;
  project.env.HANG = '';
  const { json, measurements } = await research(project, '--resume');
  expect(measurements.map(({ value }) => value)).toEqual([1, 1]);
  expect(existsSync(join(json.workspace, 'hung'))).toBe(false);
});

test('two campaigns never measure at the same time', { tags: 'slow' }, async () => {
  const measure = 'echo began $(date +%s%N); sleep 0.1; echo ended $(date +%s%N); echo cost: 1';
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

test('a budget, a stop and a kill lose no result', { tags: 'slow' }, async () => {
  await using project = researchProject({ experiments: 3, repeats: 1 }, {}, { limits: { usd: 1 } });
  project.script(experiments({ ...costing(50), usd: 2 }, { ...costing(40), say: 'thinking', hang: true }));
  const first = await research(project);
  expect([first.exitCode, first.json.signal]).toEqual([3, 'budget']);
  expect((await research(project)).exitCode).toBe(4);

  await research(project, '--resume', '--detach', '--hint', 'Try harder');
  await whenAgentSays(first.json, 'thinking');
  expect((await project.belay('stop', first.json.id)).json.status).toBe('stopped');
  project.script(experiments({}, {}, { ...costing(30), say: 'pondering', hang: true }));
  const doomed = project.spawn('research', 'cheap', '--resume');
  await whenAgentSays(first.json, 'pondering');
  doomed.kill('SIGKILL');
  await doomed;

  project.script({});
  const last = await research(project, '--resume');
  expect([last.json.id, last.json.status, last.verdicts]).toEqual([first.json.id, 'ready', ['keep', 'keep', 'keep']]);
  expect(last.json.reason).toContain('cost went from 100 to 30');
  expect(promptsOf(last.json).join()).toContain('Try harder');
});

test(
  'with no benchmark, the agent drafts one, and a person approves it with its noise in view',
  { tags: 'slow' },
  async () => {
    await using project = new Project({ 'src/cost.sh': 'echo cost: 100\n', 'belay.toml': 'test = "true"' });
    const { goal, ...reply } = spec;
    project.script({
      benchmark: { write: { 'bench.sh': '. src/cost.sh\n' }, reply },
      ...experiments(costing(60)),
    });
    const waiting = await research(project, '--goal', goal);
    expect([waiting.exitCode, waiting.json.status, waiting.json.experiments]).toEqual([5, 'waiting', []]);
    expect(waiting.stderr).toMatch(/cost is 100.*no noise.*time for about \d+ experiments/);

    const draft = join(dirname(waiting.json.ledger), 'draft-plan.md');
    project.write({ [draft]: `${project.read(draft)}\nexperimnets = 1\n` });
    expect((await project.belay('approve', waiting.json.id)).json.error.message).toContain('unknown key experimnets');
    project.write({ [draft]: stringify({ ...spec, experiments: 1, repeats: 1 }) });
    const { json } = await project.belay('approve', waiting.json.id);
    expect(json.reason).toContain('cost went from 100 to 60');
    await project.belay('merge', json.id);
    expect(project.git('log', '--format=%s', 'HEAD^..HEAD^2')).toBe('Idea 1\nAdd a benchmark of cost');
  },
);

test('a dry run shows the noise, and bad input is refused before any agent starts', { tags: 'slow' }, async () => {
  await using project = researchProject(
    { editable: ['src', '*.sh'] },
    { 'bench.sh': 'echo cost: $((100 + BELAY_SEED % 1000))' },
  );
  const { json } = await research(project, '--dry-run');
  expect(json).toMatchObject({
    level: expect.closeTo(jStat.mean(json.values.slice(1))),
    deviation: expect.closeTo(Math.sqrt(jStat.sumsqrd(jStat.diff(json.values)) / 8)),
    warnings: [expect.stringContaining('bench.sh')],
  });
  expect(json.smallestGain / json.deviation).toBeCloseTo(2.5, 0);

  project.write({
    'belay.toml': stringify({ test: '', research: { cheap: { ...spec, repeats: 1, holdout: 'false' } } }),
  });
  expect((await research(project, '--dry-run')).json.error.message).toContain('The holdout could not be measured');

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
