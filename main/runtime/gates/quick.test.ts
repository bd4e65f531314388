import fc from 'fast-check';
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { quickScript, quickTestFor } from './quick.ts';

const printed = (command: string, paths: string[]) =>
  execFileSync('bash', ['--norc', '-c', quickScript({ command, paths })], {
    encoding: 'utf8',
    cwd: import.meta.dirname,
  });

test('a bare $BELAY_CHANGED is one argument a file, whatever the file is called', () => {
  const unit = fc.constantFrom(
    'a',
    'é',
    ' ',
    '*',
    '[id]',
    '$(echo x)',
    '`echo x`',
    '$HOME',
    "'",
    '"',
    '\\',
    ';',
    '!',
    '~',
  );
  const property = fc.property(fc.array(fc.string({ unit, minLength: 1 }), { minLength: 1 }), (paths) => {
    expect(printed(`printf '<%s>' $BELAY_CHANGED`, paths)).toBe(paths.map((path) => `<${path}>`).join(''));
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test.for([
  [`printf '<%s>' \${BELAY_CHANGED}`, '<a b><./--watch>'],
  [`printf '<%s>' "$BELAY_CHANGED"`, '<a b\n./--watch>'],
  [`printf '<%s>' '$BELAY_CHANGED' $BELAY_CHANGED_NOT`, '<$BELAY_CHANGED>'],
  ['printenv BELAY_CHANGED', 'a b\n./--watch\n'],
  ['echo quick.t[s]', 'quick.ts\n'],
])('%s', ([command, output]) => {
  expect(printed(command, ['a b', '--watch'])).toBe(output);
});

test('deleted files are left out, and files that cannot be listed leave the task to the whole suite', () => {
  const pathsFor = (...paths: string[]) =>
    quickTestFor({ quick_test: 'quick' }, [
      { status: 'D', path: 'gone' },
      ...paths.map((path) => ({ status: 'A', path })),
    ])?.paths;
  expect([pathsFor('a'), pathsFor(), pathsFor('a\nb'), pathsFor(...Array(4000).fill('a/b.js'))]).toEqual([
    ['a'],
    undefined,
    undefined,
    undefined,
  ]);
});
