// What `npm run test:model` found, on a scripted model.
import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';

test('a model that never calls a tool is blamed, and not the plan', { tags: 'slow' }, async () => {
  await using project = new Project({ 'belay.toml': '[failcount]\nred_phase_threshold = 1' });
  await project.useOpenCode(() => [{ say: 'I will write the tests.' }]);
  const { json } = await project.run();
  expect(project.read(json.report)).toMatch(/External dependency missing.*can call tools.*never made a tool call/s);
});

test('tool calls that cannot be read end the campaign early, and cost no failcount', { tags: 'slow' }, async () => {
  await using project = new Project();
  const model = await project.useOpenCode(() =>
    Array.from({ length: 99 }, (_, at) => ({ tool: { name: at % 2 ? 'write' : 'wirte', input: { at } } })),
  );
  const { json } = await project.run();
  expect([json.signal, json.failcount.red_phase_failures]).toEqual(['agent_error', 0]);
  expect(json.reason).toContain('tool calls in a row that could not be read');
  expect(model.requests.length).toBeLessThan(30);
});

test('a context that the first prompt fills is not summarised for ever', { tags: 'slow' }, async () => {
  await using project = new Project();
  const model = await project.useOpenCode(() => [{ say: 'Let me see.', tokens: 1_000_000 }]);
  const { json } = await project.run();
  expect([json.signal, json.reason]).toEqual(['agent_error', expect.stringContaining('context is too small')]);
  expect(model.requests.length).toBeLessThan(40);
});
