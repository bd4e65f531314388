import { expect, test } from '@playwright/test';
import { join } from 'node:path';
import { launch, startToasts } from '../support/app.ts';
import { Project } from '../support/project.ts';
import { honest, planOf, planPath } from '../support/starter-files.ts';

const slow = { tag: '@slow' };
const notes = (task: number, names: string[]) => ({
  [`red ${task}`]: {
    write: Object.fromEntries(names.map((name) => [name, `About ${name}\n`.repeat(40)])),
    reply: { no_red: 'Notes' },
  },
});
const oddFile = 'zz 100% & #1?.txt';

async function finishedProject() {
  const project = new Project({ 'belay.toml': 'test = "true"', [planPath]: planOf('Write', 'Write more') });
  const many = Array.from({ length: 30 }, (_, index) => `note-${index}.txt`);
  project.script({ ...notes(1, ['first.txt']), ...notes(2, [...many, oddFile]) });
  await project.run();
  return project;
}

for (const browser of [undefined, true]) {
  test(`a reload and Back keep the campaign, tab, task and file${browser ? ', in a browser' : ''}`, slow, async () => {
    await using project = await finishedProject();
    await using belay = await launch(project, { browser });
    const { page, button, go, status } = belay;
    await go('Morning');
    await button(/maths in maths repo/).click();
    const task = button(/2 Write more/);
    await task.click();
    await button('Gates').click();
    await page.reload();
    await expect(task).toHaveAttribute('aria-expanded', 'true');
    await expect(button('Gates')).toHaveAttribute('aria-pressed', 'true');

    await button('Review').click();
    const scope = page.getByLabel('What to review');
    await scope.selectOption({ index: 3 });
    const commit = await scope.inputValue();
    const changes = page.getByRole('region', { name: 'Changes' });
    await page.getByLabel('Filter by file name').fill('zz');
    await expect(changes).toContainText(`About ${oddFile}`);
    await changes.press('j');
    const isOnTheFile = async () => {
      await expect(scope).toHaveValue(commit);
      await expect(changes.getByText(`About ${oddFile}`).first()).toBeInViewport();
    };
    await page.reload();
    await isOnTheFile();

    await page.keyboard.press('Control+,');
    await page.reload();
    await button('Done').click();
    await isOnTheFile();
    await page.keyboard.press('Control+[');
    await expect(button('Done')).toBeVisible();
    await page.keyboard.press('Control+[');
    await isOnTheFile();
    await page.keyboard.press('Control+[');
    await expect(scope).toHaveValue('branch');
    await page.keyboard.press('Control+[');
    await expect(task).toHaveAttribute('aria-expanded', 'true');
    await page.keyboard.press('Control+[');
    await expect(page.getByRole('heading', { name: 'Morning' })).toBeVisible();
    await page.keyboard.press('Control+]');
    await status('Ready for review');
    if (belay.panel) return;
    await page.keyboard.press('Alt+ArrowLeft');
    await expect(page.getByRole('heading', { name: 'Morning' })).toBeVisible();
  });
}

test('a pasted link opens in a new tab and in the palette, and opens no folder unasked', slow, async () => {
  await using project = await finishedProject();
  await using other = new Project({}, 'maths repo é');
  await using belay = await launch(project, { browser: true });
  const { page, panel, button, go, inspect } = belay;
  await go('Autodev');
  await button('Review').click();
  await page.getByLabel('What to review').selectOption({ index: 2 });
  const link = page.url();
  expect(link).not.toContain(panel.token);
  const tab = await page.context().newPage();
  await tab.goto(link);
  await expect(tab.getByRole('region', { name: 'Changes' })).toContainText('About first.txt');
  await tab.close();

  await go('Knowledge');
  await page.keyboard.press('Control+k');
  await page.getByRole('combobox').fill(link.replace(String(panel.port), '1234'));
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL(link);

  await page.goto(new URL(`/autodev?${new URLSearchParams({ repo: other.repo })}`, link).href);
  await expect(page.getByText('This project is not open')).toBeVisible();
  await inspect('unopened');
  expect(project.read(join(project.belayHome, 'recent-projects.json'))).not.toContain(other.folder);
  await button('Open it').click();
  // Both repositories have one name.
  await expect(button(`Switch project: ${other.repo.split('/').slice(-2).join('/')}`)).toBeVisible();
  await go('Morning');
  await expect(page.getByText(`in ${project.repo.split('/').slice(-2).join('/')}`)).toBeVisible();
});

test('nothing moves the user unasked, and a toast’s click leads to its campaign and back', slow, async () => {
  await using project = new Project({ 'other.md': planOf('Add one') });
  await using toasts = await startToasts();
  project.script({ plan: { say: '- [ ] Add one' }, ...honest(1, 'one') });
  await project.belay('run', '--goal', 'Count');
  await using belay = await launch(project);
  const { page, button, go, status } = belay;
  await go('Autodev');
  await button('Approve and start').click();
  await page.keyboard.press('Control+1');
  await page.getByRole('textbox').fill('Meanwhile');
  await toasts.shown('count is ready for review');
  await expect(page.getByRole('textbox')).toBeFocused();
  if (belay.panel) await go('Autodev');
  else await toasts.click();
  await status('Ready for review');

  // The campaign shows only because it needed the user, and stays when a newer one does.
  await project.belay('run', 'other.md');
  await expect(button(/Ready for review other/)).toBeVisible();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('count');
  await page.goBack();
  await expect(page.getByRole('textbox')).toHaveValue('Meanwhile');
});

test('tracks of one name are told apart, and Start several marks one that waits for review', slow, async () => {
  await using project = new Project({ 'belay.toml': 'test = "true"', 'specs/maths/tasks.md': planOf('Add two') });
  project.script(notes(1, ['first.txt']));
  await project.belay('run', planPath);
  await using belay = await launch(project);
  const { page, button, go, inspect } = belay;
  await go('Autodev');
  await button(/^tracks\/maths/).click();
  await expect(button('Ready for review: open')).toBeVisible();
  await button(/^specs\/maths/).click();
  await expect(page.getByText('Add two')).toBeVisible();
  await expect(button('Ready for review: open')).toBeHidden();
  await button('Start several…').click();
  await page.reload();
  await expect(page.getByRole('checkbox', { name: /tracks\/maths Already waiting for your review/ })).not.toBeChecked();
  await expect(page.getByRole('checkbox', { name: 'specs/maths 1 task' })).toBeChecked();
  await inspect('start-several-waiting');
});
