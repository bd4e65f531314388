// What a tiny model writes is chance. These tests hold Belay to a true verdict on whatever it does.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { Copilot } from '#main/services/copilot/copilot.ts';
import { transcriptOf } from '../support/project.ts';
import { serveModel, stage } from './stage.ts';

const oneTry = { 'belay.toml': '[failcount]\nred_phase_threshold = 1' };

let server;
beforeAll(async () => void (server = await serveModel(8192)), 120_000);
afterAll(() => server?.[Symbol.asyncDispose]());
afterEach(() => void vi.unstubAllEnvs());

async function converse({ project }, message) {
  for (const [name, value] of Object.entries(project.env)) vi.stubEnv(name, value);
  const copilot = new Copilot(project.repo, {
    storedKeys: () => ({}),
    emit({ conversation }) {
      for (const { id } of conversation?.requests ?? [])
        queueMicrotask(() => copilot.answer(conversation.id, id, false));
    },
  });
  try {
    const said = await copilot.send(copilot.create({ about: null, context: '' }).id, message);
    return { said, problem: copilot.list()[0].problem };
  } finally {
    await copilot.close();
  }
}

test('the doctor gets an answer, and warns that the model used no tool', async () => {
  await using it = await stage(server);
  const { json } = await it.project.belay('doctor');
  expect([json.ok, json.checks.at(-1)]).toMatchObject([
    true,
    { name: 'model', state: 'warning', detail: expect.stringMatching(/finished a turn.*no tool call that worked/s) },
  ]);
});

test('a track is given up because of the model, with its streamed words and its tokens on record', async () => {
  await using it = await stage(server, { files: oneTry });
  const { json, exitCode, proofs } = await it.project.run();
  expect([exitCode, json.signal, proofs]).toEqual([3, 'red_phase', [null]]);
  expect(it.project.read(json.report)).toMatch(/Choose a model that can call tools.*never made a tool call/s);
  const pieces = transcriptOf(json).filter(({ kind }) => kind === 'message');
  expect(pieces.length).toBeGreaterThan(1);
  expect(pieces.map(({ text }) => text).join('')).toBe(it.said());
  expect(json.spend).toEqual({ usd: 0, tokens: it.tokens() });
});

test('a slow model runs out of time, and is named as the cause', async () => {
  await using it = await stage(server, {
    files: { 'belay.toml': '[failcount]\nno_progress_minutes = 0.1' },
    steer: () => ({ max_tokens: 5000, ignore_eos: true }),
  });
  const { json } = await it.project.run();
  expect([json.signal, json.failcount.red_phase_failures]).toEqual(['no_progress', 0]);
  expect(it.project.read(json.report)).toContain('The model answers too slowly');
});

const request = { role: 'user', content: 'Write a.js' };
const written = { filePath: 'a.js', content: 'one two three four five six seven eight nine ten' };
const example = {
  role: 'assistant',
  content: '',
  tool_calls: [{ id: '1', type: 'function', function: { name: 'write', arguments: JSON.stringify(written) } }],
};

// Left to itself, this model never tries a tool. Shown two calls, it makes a third, which is cut off in the middle.
test('tool calls that are cut off write nothing, and cost the task nothing', async () => {
  const steer = () => ({ messages: [request, example, request, example, request], max_tokens: 34 });
  await using it = await stage(server, { steer });
  const { json } = await it.project.run();
  expect([json.signal, json.failcount.red_phase_failures]).toEqual(['agent_error', 0]);
  expect(json.reason).toMatch(/Choose a model that can call tools.*could not be read/s);
  expect(existsSync(join(json.workspace, 'a.js'))).toBe(false);
});

test('a full context is named at once, in a campaign and in copilot', async () => {
  await using small = await serveModel(512);
  await using it = await stage(small);
  const { json } = await it.project.run();
  const named = /context is too small.*exceeds the available context size \(512 tokens\)/s;
  expect([json.signal, json.failcount.red_phase_failures]).toEqual(['agent_error', 0]);
  expect(it.project.read(json.report)).toMatch(/context is too small/);
  expect(json.reason).toMatch(named);
  expect((await converse(it, 'Hello.')).problem).toMatch(/exceeds the available context size.*context is too small/s);
});

test('copilot shows what the model said', async () => {
  await using it = await stage(server);
  const { said, problem } = await converse(it, 'What is the capital of France?');
  expect([said, problem]).toEqual([it.said(), null]);
  expect(said).toMatch(/\w/);
});
