import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { grantedPaths } from './granted-paths.ts';

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'belay-copy-')));
const repo = join(folder, 'repo');
afterAll(() => rmSync(folder, { recursive: true }));
for (const path of [
  'packages/core/index.js',
  'modules/.store/a/index.js',
  '.private/key',
  '.env.local',
  '../outside/b.js',
  '.git/config',
]) {
  mkdirSync(dirname(join(repo, path)), { recursive: true });
  writeFileSync(join(repo, path), '');
}
const links = {
  'modules/core': '../packages/core',
  'modules/a': '.store/a',
  'modules/self': '..',
  'modules/gone': 'nowhere',
  'modules/out': '../../outside',
  '../outside/loop': '.',
  '../outside/core': join(repo, 'packages/core'),
  certs: '.private',
  '.env': '.env.local',
};
for (const [path, target] of Object.entries(links)) symlinkSync(target, join(repo, path));

test.for([
  [
    ['modules/'],
    [
      'modules/.store/a/index.js',
      'modules/a -> modules/.store/a',
      'modules/core -> packages/core',
      'modules/out/b.js',
      'modules/out/core -> packages/core',
      'modules/self -> ',
    ],
  ],
  [
    ['certs', './.env'],
    ['.env', 'certs/key'],
  ],
  [['.env*'], ['.env -> .env.local', '.env.local']],
  [['**/key', '!certs'], ['.private/key']],
  [['../outside', '.git'], []],
])('copy = %j', ([copy = [], expected]) => {
  const found = grantedPaths(repo, copy, (path) => path.startsWith('packages'));
  expect(found.map(({ path, linkTo }) => (linkTo === undefined ? path : `${path} -> ${linkTo}`)).toSorted()).toEqual(
    expected,
  );
});
