import { launch } from './app.ts';
import type { Project } from './project.ts';

export const numbered = (count, word = 'line') =>
  Array.from({ length: count }, (_, index) => `${word} ${index + 1}\n`).join('');

/** The parts of a page that shows a review. */
export const reviewIn = (page) => ({
  changes: page.getByRole('region', { name: 'Changes' }),
  tree: page.getByRole('navigation', { name: 'Changed files' }),
  scope: page.getByLabel('What to review'),
  dialog: page.getByRole('dialog'),
});

/** Goes to the review of the newest campaign, from wherever the page is. */
export async function goToReview(page) {
  await page.getByRole('navigation', { name: 'Modes' }).getByRole('button', { name: 'Autodev' }).click();
  await page.getByRole('button', { name: 'Review and merge' }).or(reviewIn(page).scope).waitFor();
  if (!(await reviewIn(page).scope.isVisible())) await page.getByRole('button', { name: 'Review and merge' }).click();
}

export async function openReview(project: Project, options = {}) {
  const belay = await launch(project, options);
  await goToReview(belay.page);
  return { ...belay, ...reviewIn(belay.page) };
}
