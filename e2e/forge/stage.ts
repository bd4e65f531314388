import { afterAll, beforeAll, expect } from 'vitest';
import { startGitea } from '../support/gitea.ts';
import { honest } from '../support/starter-files.ts';

/** One server for the test file that imports this. */
export let gitea: Awaited<ReturnType<typeof startGitea>>;
beforeAll(async () => void (gitea = await startGitea()));
afterAll(() => gitea?.[Symbol.asyncDispose]());

export const branch = 'autodev/maths';
export const refusal = (code: string, words: string) => ({
  json: { error: { code, message: expect.stringContaining(words) } },
});

/** A finished campaign, in a project on the forge. */
export async function finished(files = {}, turns = {}, options = {}) {
  const project = await gitea.project(files, options);
  project.script({ ...honest(1, 'one'), ...turns });
  const { json: campaign } = await project.run();
  expect(campaign.status).toBe('ready');
  return Object.assign(project, { campaign, pr: (...args: string[]) => project.belay('pr', campaign.id, ...args) });
}
