import { execa } from 'execa';
import { launch } from '../support/app.ts';
import { Project } from '../support/project.ts';
import { numbered, openReview } from '../support/review.ts';
import { frameWhen, peakMemory } from './renderer-probes.ts';
import { megabytes, ms, timed, underBudget } from './rows.ts';

const watchLongTasks = `globalThis.longest = 0;
  new PerformanceObserver((list) => list.getEntries().forEach((task) => (longest = Math.max(longest, task.duration)))).observe({ type: 'longtask' })`;

/** Each file has 60 lines. The agent rewrites 20 of them, which is 40 changed lines. */
async function measure(count: number, scrollSteps: number) {
  const source = (file: number) =>
    Array.from(
      { length: 60 },
      (_, line) => `export const ${line % 3 ? 'kept' : 'old'}${line} = compute(${file}, "${line}");\n`,
    ).join('');
  const files = Object.fromEntries(
    Array.from({ length: count }, (_, file) => [`lib/${file % 100}/${file}.js`, source(file)]),
  );
  await using project = new Project({ ...files, 'belay.toml': 'test = "true"' });
  project.script({
    red: { sh: "find lib -type f | xargs sed -i 's/const old/const new/'", reply: { no_red: 'A rename' } },
  });
  const { json } = await project.run();
  const gitMs = await timed(() =>
    execa('git', ['-C', json.workspace, 'diff', '--output=/dev/null', 'trunk', 'HEAD'], { env: project.env }),
  );

  await using belay = await launch(project);
  const { page } = belay;
  await belay.go('Autodev');
  await belay.button('Review and merge').waitFor();
  await page.waitForTimeout(1000);
  const painted = frameWhen(
    page,
    "[...document.querySelectorAll('diffs-container')].some((it) => it.shadowRoot.querySelector('[data-line]'))",
  );
  const clicked = Date.now();
  await belay.button('Review and merge').dispatchEvent('click');
  const paintMs = (await painted) - clicked;

  await page.getByText(/files viewed/).waitFor({ timeout: 300_000 });
  await page.evaluate(watchLongTasks);
  await page.mouse.move(800, 500);
  for (let step = 0; step < scrollSteps; step++) {
    await page.mouse.wheel(0, 600);
    await page.evaluate('new Promise(requestAnimationFrame)');
  }
  const scrolled = await page.getByRole('region', { name: 'Changes' }).evaluate((pane) => pane.scrollTop);
  if (scrolled < scrollSteps * 300) throw new Error(`The diff scrolled only ${scrolled} pixels.`);
  return { gitMs, paintMs, longest: Number(await page.evaluate('longest')), memory: await peakMemory(belay.app) };
}

/** The longest that the page stands still while it loads the diff of a 50,000-line file that was rewritten. */
async function stallOnGiant() {
  await using project = new Project({ 'giant.js': numbered(50_000, 'const before ='), 'belay.toml': 'test = "true"' });
  project.script({ red: { sh: "seq -f 'let after = %g' 50000 > giant.js", reply: { no_red: 'Only data' } } });
  await project.run();
  await using belay = await openReview(project);
  await belay.page.getByText(/files viewed/).waitFor();
  await belay.page.evaluate(watchLongTasks);
  await belay.button('Load the diff of giant.js').click();
  await belay.changes.getByText('const before = 3', { exact: true }).waitFor();
  await belay.page.waitForTimeout(3000);
  return Number(await belay.page.evaluate('longest'));
}

export async function review() {
  const small = await measure(5000, 150);
  const large = await measure(50_000, 0);
  const allowed = Math.max(2 * small.gitMs, 1000);
  const growth = large.paintMs / small.paintMs;
  return [
    {
      work: 'First diff painted, of 5,000 files and 200,000 changed lines',
      measured: ms(small.paintMs),
      beside: `${(small.paintMs / small.gitMs).toFixed(2)}× git diff (${ms(small.gitMs)})`,
      target: 'at most 2×, or 1 s',
      met: small.paintMs <= allowed,
    },
    {
      ...underBudget('Longest task while scrolling it', small.longest, 100),
      ...(small.longest === 0 && {
        measured: 'under 50 ms, the least that Chromium reports',
        beside: 'under 0.5× the budget',
      }),
    },
    underBudget('Renderer’s peak memory for it', small.memory, 500, megabytes),
    {
      work: 'First diff painted at ten times the size',
      measured: `${ms(large.paintMs)}, ${megabytes(large.memory)}`,
      beside: `${growth.toFixed(1)}× the time and ${(large.memory / small.memory).toFixed(1)}× the memory`,
      target: 'at most 10×',
      met: growth <= 10 && large.memory <= 10 * small.memory,
    },
    underBudget('Longest task while loading a rewritten file of 50,000 lines', await stallOnGiant(), 1000),
  ];
}
