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
  ['ms: 12.5 ms', 12.5],
  ['ms: 12.5 ms (best of 5)', 12.5],
  ['ms: 12.5 ± 0.3', 12.5],
  ['ms: 12.5 ms +/- 0.3 ms', 12.5],
  ['ms: 12.5 ms over 5 runs', 12.5],
  ['ms: 12.5 ms, 5 runs', 12.5],
  ['ms: 12.5 p99=15', 12.5],
  ['ms: 12.5 kB', 12.5],
  ['ms: 12.5 ops/s', 12.5],
  ['ms: 12.5 ms per call.', 12.5],
  ['ms: 12.5 (3 runs)', 12.5],
  ['50%\r100%\rms: .5\n', 0.5],
  ['peak_ms: 1\nms_total: 2\nms: 3\n', 3],
])('%j scores %d', (output, value) => expect(score(output)).toBe(value));

test.each(['NaN', 'nan', 'Infinity', '-inf', '1e999', '', '1,234', '1.2.3', '0x10', '1/2', '1:30', 'undefined'])(
  '"%s" is no score',
  (text) => expect(score(`ms: ${text}\n`)).toMatch(/not a plain, finite number/),
);

test.each(
  [
    ['1 200', '1\u00a0200', '1\u2009200', '1\u202f200 ms', "1'200", '1’200', '1_200', '1, 200', '1 200,5', '1٬200'],
    ['1m 5s', '1m5s', '1 min 5 s', '1 min, 5 s', '1 minute and 5 seconds', '1h 05', '1:05', '1 : 05'],
    ['3/4', '3 / 4', '3 of 4', '3 out of 4', '1 ½', '10²', '1 x 10^3', '1 e3', '1.2k', '1.2 M', '3k/s', '2 million'],
    ['10-12', '10 - 12', '10–12 ms', '10..12', '10 to 12', '10 ms to 12 ms', '10 ~ 12', '12 ms -> 10 ms'],
  ].flat(),
)('"%s" is not read in part', (text) => expect(score(`ms: ${text}\n`)).toMatch(/not a plain, finite number/));

test.each([
  ['took 1 200 ms', '(\\d+) ms'],
  ['took 1,200 ms', 'took (\\d+)'],
  ['took 12.5 ms', '(\\d+) ms'],
  ['took 125 ms', '.*(\\d+) ms'],
  ['took -5 ms', '(\\d+) ms'],
  ['took 1m 5s', 'took (\\S+)'],
  ['real 1m5.0s', '([\\d.]+)s'],
  ['took 1.2k', 'took ([\\d.]+)'],
])('a pattern takes no piece of %j', (line, pattern) => expect(score(line, { pattern })).toMatch(/part of a number/));

test('a pattern may pick a column', () => expect(score('7,120,300', { pattern: '^\\d+,(\\d+),' })).toBe(120));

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
