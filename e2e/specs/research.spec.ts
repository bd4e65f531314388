import { expect, test } from '@playwright/test';
import { join } from 'node:path';
import { launch } from '../support/app.ts';
import { Project } from '../support/project.ts';
import { costing, experiments, researchProject, spec } from '../support/research.ts';

test(
  'the demo keeps the true optimisations and no other, and goes from its chart to a merge and a handoff',
  { tag: '@slow' },
  async () => {
    test.slow();
    await using project = new Project();
    await using belay = await launch(project);
    const { page, button, status, inspect, go } = belay;
    await go('Autoresearch');
    await inspect('research-empty');
    await button('Try the research demo').click();
    await button('Try the measurement').click();
    await expect(page.getByLabel('What a night can show').last()).toContainText(
      /Noise± \d.*Detectable gain\d.*About \d+/,
    );
    await inspect('research');

    await button('Start').click();
    const chart = page.getByRole('figure', { name: 'Measurements' });
    const point = (words: string) => chart.getByRole('button', { name: words });
    await expect(point('Experiment 1: kept')).toBeVisible();
    await inspect('research-running');
    for (const words of ['2: discarded', '3: crashed', '4: refused', '5: kept'])
      await expect(point(`Experiment ${words}`)).toBeVisible();
    await status('Ready for review');
    await expect(page.getByText(/^A proven gain.*The holdout confirmed it/)).toBeVisible();

    await point('Experiment 3').click();
    const crashed = page.getByRole('region', { name: 'Experiment 3' });
    await expect(crashed).toContainText(/Skip lower-casing.*Prediction: 10% faster/);
    await expect(crashed.getByText('toLowerCase').first()).toBeVisible();
    await crashed
      .getByRole('button', { name: /1 test failed: ignores letter case/ })
      .first()
      .click();
    await expect(crashed.getByRole('log', { name: 'Gate output' })).toContainText('AssertionError');
    await point('Experiment 5').press('Enter');
    await expect(page.getByRole('region', { name: 'Experiment 5' })).toContainText('new Map');
    await inspect('research-experiment');

    await button('Report').click();
    await expect(page.getByRole('region', { name: 'Result' })).toContainText('95% confidence interval');
    await inspect('research-report');
    const saved = join(project.folder, 'saved.tsv');
    await belay.download(() => button('results.tsv').click(), saved);
    expect(
      project
        .read(saved)
        .match(/\t[a-z]+\t/g)
        ?.join('')
        .replaceAll('\t\t', ' ')
        .trim(),
    ).toBe('metric baseline keep discard crash refused keep');

    await button('Review').click();
    await expect(page.getByRole('region', { name: 'Changes' })).toContainText('Look groups up in a Map');
    await inspect('research-review');
    await button('Merge…').click();
    await button('Merge').click();
    await status('Merged');
    const repo = join(project.belayHome, 'demo', 'anagrams');
    expect(project.git('-C', repo, 'diff', '--name-only', 'HEAD^')).toBe('src/anagrams.js');
    expect(project.read(join(repo, 'src/anagrams.js'))).toContain('new Map');

    await go('Knowledge');
    await button(/faster-grouping: a proven gain in ms/).click();
    await expect(page.getByText('The holdout confirmed it.')).toBeVisible();
    await inspect('research-card');

    await go('Autodev');
    await button(/^Ignore spaces in phrases/).click();
    await button('Start').click();
    await button('Approve and start').click();
    await status('Ready for review');
    await expect(page.getByRole('region', { name: 'Tasks' })).toContainText(
      /Leave spaces out.*Tests fail without the code/,
    );
  },
);

test(
  'new research tries its measurement on the spot, or has the agent draft one from a goal or a seed',
  { tag: '@slow' },
  async () => {
    await using project = researchProject({}, { 'belay.toml': 'test = "true"' });
    project.script({
      ...experiments(costing(50), { say: 'thinking', hang: true }),
      benchmark: {
        write: { 'other.sh': 'echo speed: 3\n' },
        reply: { ...spec, measure: 'sh other.sh', metric: 'speed' },
      },
    });
    const seed = join(project.folder, 'seed.json');
    project.write({
      [seed]: JSON.stringify({
        kind: 'hypothesis',
        observation: 'Sums are slow',
        evidence: ['bench.sh'],
        suggested_experiment: 'Time them',
      }),
    });
    await project.belay('handoff', seed);
    await using belay = await launch(project);
    const { page, button, status, inspect, go } = belay;
    await go('Autoresearch');
    await button('New research').click();
    await page.getByLabel('What should get better?').fill('Make it cheap');
    await page.getByLabel('Measuring command').fill('sh bench.sh');
    await page.getByLabel('Metric', { exact: true }).fill('price');
    await page.getByLabel('Editable paths').fill('src/*.{sh,js}, lib');
    await expect(button('Start')).toBeDisabled();
    await button('Try the measurement').click();
    await expect(page.getByRole('alert')).toContainText(/no line for price.*cost: 100/s);
    await page.getByLabel('Metric', { exact: true }).fill('cost');
    await button('Try the measurement').click();
    await expect(page.getByLabel('What a night can show')).toContainText('there is no noise');
    await inspect('research-new');
    await button('Start').click();
    await expect(page.getByRole('log').first()).toContainText('thinking');
    await button('Stop').click();
    await status('Stopped');
    expect(project.git('status', '--porcelain')).toBe('');
    expect(project.read(join(project.belayHome, 'config.toml'))).toContain('src/*.{sh,js}');
    await button('Resume').click();
    await status('Running');
    await button('Stop').click();
    await status('Stopped');

    await button('Add research').click();
    await page.getByLabel('What should get better?').fill('Make it quick');
    await button('Let the agent draft one').click();
    await button('Draft the benchmark').click();
    await expect(page.locator('header')).toContainText('make-it-quick');
    await status('Waiting for you');
    await expect(page.getByRole('group', { name: 'Changes to other.sh' })).toContainText('echo speed: 3');
    await inspect('research-approval');
    const settings = page.getByLabel('Benchmark settings');
    await expect(settings).toHaveValue(/other.sh/);
    await settings.fill((await settings.inputValue()).replace('experiments = 50', 'experiments = 1'));
    await button('Approve and start').click();
    await status('Ready for review');
    await expect(page.getByText('No proven gain.', { exact: true })).toBeVisible();

    await button(/^Sums are slow/).click();
    await button('Start').click();
    await expect(page.locator('header')).toContainText('sums-are-slow');
    await status('Waiting for you');
  },
);
