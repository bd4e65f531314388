// `npm run screenshots` makes the README's pictures from the demo, in the real app.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { launch } from './support/app.ts';
import { Project, root } from './support/project.ts';

const folder = join(root, 'docs', 'images');
mkdirSync(folder, { recursive: true });

await using project = new Project();
await using belay = await launch(project, { open: false });
const { page, button } = belay;
page.setDefaultTimeout(120_000);
const shoot = (name: string) => page.screenshot({ path: join(folder, `${name}.png`) });

await belay.resize(1280, 720);
await belay.setTheme('dark');
await button('Try the demo').click();
await button('Start').click();
await page.getByText('I was wrong').waitFor();
await shoot('live');

await belay.setTheme('light');
await button('Review and merge').click();
await page.getByText(/files viewed/).waitFor();
await page.locator('[data-line] span[style]').first().waitFor();
await shoot('review');

await button('Back to the campaign').click();
await button(/^live-rates/).click();
await button('Start').click();
await page.getByRole('region', { name: 'Recommendation' }).locator('strong').waitFor();
// Its output names the temporary folder.
await button('Current task').click();
await button('Tasks completed').click();
await button('Failcount').click();
await shoot('report');

await belay.go('Autoresearch');
await button('Try the research demo').click();
await button('Start').click();
await button('Review and merge').waitFor({ timeout: 300_000 });
await belay.resize(1280, 820);
await page.getByRole('figure').getByRole('button', { name: 'Experiment 5' }).click();
await page.locator('[data-line] span[style]').first().waitFor();
await shoot('research');
