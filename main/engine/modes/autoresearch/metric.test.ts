import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MetricReader } from './metric.ts';

function score(output: string | string[], spec = {}) {
  const reader = new MetricReader({ metric: 'ms', ...spec });
  for (const chunk of [output].flat()) reader.write(chunk, 'stdout');
  const result = reader.finish();
  return 'value' in result ? result.value : result.problem;
}

test.each([
  ['ms: 41.7\n', 41.7],
  ['ms=41.7', 41.7],
  ['warming up\r\n  ms :  -4e-3\r\n', -0.004],
  ['ms: 41.7ms\n', 41.7],
  ['ms: 12 (median of 5)\n', 12],
  ['ms: 93%\n', 93],
  ['50%\r100%\rms: .5\n', 0.5],
  ['peak_ms: 1\nms_total: 2\nms: 3\n', 3],
])('%j scores %d', (output, value) => expect(score(output)).toBe(value));

test.each(['NaN', 'nan', 'Infinity', '-inf', '1e999', '', '1,234', '1.2.3', '0x10', '1/2', '1:30', 'undefined'])(
  '"%s" is no score',
  (text) => expect(score(`ms: ${text}\n`)).toMatch(/not a plain, finite number/),
);

test('a missing or doubled line is no score, even when the two agree or use different streams', () => {
  expect(score('all done\n')).toBe('printed no line for ms');
  expect(score('ms: 1\nms: 1\n')).toMatch(/more than once/);
  const reader = new MetricReader({ metric: 'ms' });
  reader.write('ms: 1', 'stdout');
  reader.write('ms: 2', 'stderr');
  expect(reader.finish()).toEqual({ problem: 'printed ms more than once (1, 2)' });
});

test('a metric’s name is text, and a pattern finds a number anywhere', () => {
  expect(score('p99 (ms): 7\np99 ms: 8\n', { metric: 'p99 (ms)' })).toBe(7);
  expect(score('Ran 3 rounds in 2.5 s\n', { pattern: 'in (\\S+) s' })).toBe(2.5);
});

test('the score does not depend on how the output was cut, or on what surrounds its line', () => {
  const chatter = fc.array(fc.string().filter((line) => !line.includes('ms')));
  fc.assert(
    fc.property(
      chatter,
      fc.double({ noNaN: true, noDefaultInfinity: true }),
      chatter,
      fc.nat(),
      (before, value, after, cut) => {
        const output = [...before, `ms: ${value}`, ...after].join('\n');
        const at = cut % output.length;
        expect(score([output.slice(0, at), output.slice(at)])).toBe(value + 0);
      },
    ),
    { seed: 5 },
  );
});
