import { expect, test } from 'vitest';
import { failureInStream, failureOfAnswer } from '../gateway/failure.ts';
import { ModelWatch } from './model-watch.ts';

// As llama.cpp sends them.
const overflow = {
  code: 400,
  message: 'request (2341 tokens) exceeds the available context size (1024 tokens), try increasing it',
  type: 'exceed_context_size_error',
};
const unparsed = { code: 500, message: 'Failed to parse input at pos 100: The tools', type: 'server_error' };

const refusal = (status, error) => failureOfAnswer(status, {}, JSON.stringify({ error }));
const failed = (failure) => ({ kind: 'failed', metered: true, failure });
const call = (more = {}) => ({ sessionUpdate: 'tool_call', toolCallId: '1', status: 'completed', ...more });
const times = (count, step) => Array.from({ length: count }, () => step()?.kind ?? null);

test.for([
  [400, overflow, 'context'],
  [500, { message: 'Context size has been exceeded.', type: 'server_error' }, 'context'],
  [400, { message: 'prompt is too long: 210000 tokens > 200000 maximum' }, 'context'],
  [400, { message: 'Too long.', code: 'context_length_exceeded' }, 'context'],
  [500, unparsed, 'malformed'],
  [500, 'error parsing tool call: unexpected end of JSON input', 'malformed'],
  [500, { message: 'context deadline exceeded' }, 'outage'],
])('%s %j is %s', ([status, error, kind]) => {
  expect(refusal(status, error).kind).toBe(kind);
});

test('a tool call that the server cannot parse in mid-stream is no outage', () => {
  expect(failureInStream({ error: unparsed }).kind).toBe('malformed');
});

test('a full context ends a turn only when summarising does not help', () => {
  const watch = new ModelWatch();
  const overflows = () => watch.hear(failed(refusal(400, overflow)));
  expect(times(2, overflows)).toEqual([null, null]);
  watch.see(call());
  expect(times(3, overflows)).toEqual([null, null, 'context']);
});

test('endless summaries end a turn, and a subagent’s requests do not', () => {
  const watch = new ModelWatch();
  const answers = () => watch.hear({ kind: 'answered' });
  watch.see(call({ status: 'pending' }));
  expect(times(50, answers).filter(Boolean)).toEqual([]);
  watch.see(call());
  expect(times(12, answers).indexOf('context')).toBe(11);
});

test('broken tool calls count as no work, and end a turn only in a run', () => {
  const watch = new ModelWatch();
  const broken = () => watch.see(call({ rawInput: { tool: 'write', error: 'JSON parsing failed' } }));
  times(4, broken);
  expect(watch.toolsUsed).toBe(0);
  watch.see(call());
  expect([times(5, broken).indexOf('malformed'), watch.toolsUsed]).toEqual([4, 1]);
});
