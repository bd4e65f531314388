import { existsSync, realpathSync } from 'node:fs';
import { join, sep } from 'node:path';
import { chromium, expect, test } from '@playwright/test';
import which from 'which';
import { launch } from '../support/app.ts';
import { Project, root } from '../support/project.ts';
import { saidBy, writeProgram } from '../support/repositories.ts';
import { planOf, planPath } from '../support/starter-files.ts';

const browser = which.sync('chromium', { nothrow: true });
const pageWith = (heading) =>
  `<body style="font: 40px sans-serif; background: #eef; padding: 40px"><h1>${heading}</h1><p>Your basket is empty.</p>\n`;
const pageTest = `import { readFileSync } from 'node:fs';
import { expect, test } from '@playwright/test';
test('the shop greets', async ({ page }) => {
  await page.setContent(readFileSync('src/shop.html', 'utf8'));
  expect(await page.locator('h1').textContent()).toBe('Welcome');
});
`;

test(
  'Playwright finds its browser in the sandbox, and the review shows what its runs left',
  { tag: '@slow' },
  async () => {
    test.skip(!browser, 'chromium is not on the PATH');
    const packages = realpathSync(join(root, 'node_modules'));
    const flags = ['--disable-background-networking', '--disable-component-update', '--disable-quic'];
    const use = { channel: 'chromium', screenshot: 'on', trace: 'retain-on-failure', launchOptions: { args: flags } };
    await using project = new Project({
      [planPath]: planOf('Greet the visitor'),
      '.gitignore': 'node_modules\ntest-results\n',
      'package.json': '{ "type": "module", "scripts": { "test": "playwright test" } }',
      'playwright.config.js': `export default ${JSON.stringify({ workers: 1, use })};\n`,
      'belay.toml': `setup = "ln -sfn '${packages}' node_modules"\ntest = 'PLAYWRIGHT_JUNIT_OUTPUT_FILE="$BELAY_REPORT" npm test -- --reporter=junit'\n`,
      'test/zero.test.js': `import { test } from '@playwright/test';\ntest('nothing', () => {});\n`,
      'src/shop.html': pageWith('Shop'),
    });
    // Debian's Chromium stands where `playwright install` would put its own.
    const [, installed] = chromium.executablePath().split(`ms-playwright${sep}`);
    writeProgram(project, join(project.home, '.cache/ms-playwright', installed), `#!/bin/sh\nexec '${browser}' "$@"\n`);
    project.write({ [join(project.home, '.cache/ms-playwright/mcp-chrome/Cookies')]: 'private' });
    project.configure({}, { read: [packages], proof: { mutants: 0, second_opinion: false } });
    project.script({
      red: { write: { 'test/shop.test.js': pageTest }, sh: 'ls "$PLAYWRIGHT_BROWSERS_PATH"' },
      green: { write: { 'src/shop.html': pageWith('Welcome') } },
    });
    const { json, proofs } = await project.run();
    expect([json.error ?? json.status, proofs]).toEqual(['ready', ['proven']]);
    expect(saidBy(json)).toMatch(/^chromium-\d+\n$/);
    const { artifacts } = (await project.belay('review', json.id)).json;
    expect(artifacts.map(({ gate, kind }) => `${gate} ${kind}`)).toEqual([
      'red screenshot',
      'red trace',
      'green screenshot',
      'clean-checkout screenshot',
    ]);
    expect(artifacts.every(({ path }) => existsSync(path))).toBe(true);

    await using belay = await launch(project);
    const { page, button, inspect } = belay;
    await belay.go('Autodev');
    await button('Review and merge').click();
    const picture = page.getByRole('region', { name: 'Screenshots and traces' }).getByRole('img');
    await expect(picture).toHaveJSProperty('naturalWidth', 1280);
    await picture.scrollIntoViewIfNeeded();
    await inspect('review-screenshots');
    await page
      .getByRole('combobox')
      .filter({ hasText: 'The whole branch' })
      .selectOption({ label: 'Task 1: Greet the visitor' });
    await button(/Before: .*It left 1 screenshot and 1 trace/).click();
    await expect(page.getByText(/^npx playwright show-trace /)).toBeVisible();
    await inspect('receipt-artifacts');
  },
);
