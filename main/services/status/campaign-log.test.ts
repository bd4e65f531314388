import { appendFileSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { campaignFiles, transcriptOfLane } from '#main/system/store/campaign-files.ts';
import { CampaignLog, latestOutput } from './campaign-log.ts';
import { TurnText } from './turn-text.ts';

function stage() {
  const files = campaignFiles(mkdtempSync(join(tmpdir(), 'belay-log-')));
  onTestFinished(() => rmSync(files.folder, { recursive: true }));
  mkdirSync(files.output);
  const log = new CampaignLog(files);
  let seq = 0;
  const row = (body) =>
    appendFileSync(files.ledger, `${JSON.stringify({ v: 1, seq: ++seq, at: '2030-01-01T00:00:00Z', ...body })}\n`);
  const say = (lane, kind, text) =>
    appendFileSync(transcriptOfLane(files, lane), `${JSON.stringify({ kind, text })}\n`);
  return {
    files,
    row,
    say,
    print: (bytes) => appendFileSync(join(files.output, '9.log'), bytes),
    begin: (lane, task, attempt = 1) => row({ type: 'turn_started', step: 'red', task, attempt, lane }),
    prompt: (lane, task, attempt = 1) => say(lane, 'prompt', `Rules\nStep: red | Task: ${task} | Attempt: ${attempt}`),
    read: (last = false) => [...log.read(last)].map(({ subject, text }) => (subject ? `${subject} | ${text}` : text)),
  };
}

test('lanes that write at once are told apart, and a line is printed once, when it is whole', () => {
  const { files, row, say, print, begin, prompt, read } = stage();
  begin(0, '1');
  row({ type: 'gate_started', gate: 'green', subject: '2', output: '9.log', lane: 1 });
  begin(2, '3');
  expect(read()).toEqual(['Task 1: the agent is writing tests', 'Task 3: the agent is writing tests']);
  prompt(0, '1');
  prompt(2, '3');
  say(0, 'message', 'One\nhal');
  say(2, 'message', 'Three\n');
  const bytes = Buffer.from('$ make\r\ncafé');
  print(bytes.subarray(0, -1));
  expect(read()).toEqual(['Task 1 | One', 'Task 2 | $ make', 'Task 3 | Three']);
  say(0, 'message', 'f');
  print(bytes.subarray(-1));
  expect(latestOutput(files, { lane: 2, kind: 'agent', output: null }, 5)).toEqual(['Three']);
  expect(read(true)).toEqual(['Task 1 | half', 'Task 2 | café']);
});

test('each turn’s words follow its own row, even after one that was never prompted', () => {
  const { say, begin, prompt, read } = stage();
  for (const attempt of [1, 2, 3]) begin(0, '1', attempt);
  for (const attempt of [1, 3]) {
    prompt(0, '1', attempt);
    say(0, 'message', `Try ${attempt}`);
  }
  expect(read(true).map((line) => line.replace(/.*tests/, 'turn'))).toEqual([
    'turn',
    'Task 1 | Try 1',
    'turn (attempt 2)',
    'turn (attempt 3)',
    'Task 1 | Try 3',
  ]);
});

test('a tool’s command and output are printed once, though every update repeats them', () => {
  const text = new TurnText();
  const long = Array.from({ length: 100 }, (_, line) => `line ${line}\n`).join('');
  const lines = [
    { id: 'a', title: 'bash', status: 'pending' },
    { id: 'a', command: 'npm test', status: 'in_progress', output: 'one\ntw' },
    { id: 'a', command: 'npm test', output: `one\ntwo\n${long}` },
    { id: 'a', status: 'completed', output: `[earlier output cut] …${long.slice(100)}last` },
    { id: 'b', title: 'src/one.js', status: 'completed', output: 'all of the file' },
  ].flatMap((event) => text.add({ kind: 'tool', ...event }));
  expect(lines).toEqual(['$ npm test', 'one', 'two', ...long.trimEnd().split('\n'), 'last', '[src/one.js]']);
});
