import { mkdirSync, mkdtempSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { limits } from '#shared/limits.ts';
import { findArtifacts } from './artifacts.ts';

const png = (text = '') => Buffer.concat([Buffer.from('89504e47', 'hex'), Buffer.from(text)]);

function treeWith(files) {
  const tree = mkdtempSync(join(tmpdir(), 'belay-artifacts-'));
  onTestFinished(() => rmSync(tree, { recursive: true }));
  for (const [path, content] of Object.entries<Buffer | string>(files)) {
    mkdirSync(dirname(join(tree, path)), { recursive: true });
    writeFileSync(join(tree, path), content);
  }
  return tree;
}

test('takes only new pictures and traces, and follows no link', async () => {
  const tree = treeWith({
    'web/test-results/a/trace.zip': 'PK\x03\x04',
    'web/test-results/a/failed.png': png(),
    'web/test-results/old.png': png(),
    'web/test-results/page.png': '<script>',
    'web/packages/ui/cypress/screenshots/b.png': png(),
    'web/node_modules/x/screenshots/c.png': png(),
    'private/screenshots/secret.png': png(),
  });
  utimesSync(join(tree, 'web/test-results/old.png'), 1, 1);
  symlinkSync(join(tree, 'private/screenshots/secret.png'), join(tree, 'web/test-results/link.png'));
  symlinkSync(join(tree, 'private/screenshots'), join(tree, 'web/screenshots'));
  symlinkSync(join(tree, 'private'), join(tree, 'linked'));
  expect((await findArtifacts(tree, 'web', 5000)).files.map(({ name }) => name)).toEqual([
    'packages/ui/cypress/screenshots/b.png',
    'test-results/a/failed.png',
    'test-results/a/trace.zip',
  ]);
  expect((await findArtifacts(tree, 'linked', 5000)).files).toEqual([]);
});

test('counts what is past the limits of one run', async () => {
  const many = Array.from({ length: limits.artifactsInRun + 2 }, (_, at) => [`screenshots/b${at}.png`, png()]);
  const tree = treeWith({
    ...Object.fromEntries(many),
    'screenshots/a.png': png('x'.repeat(limits.artifactBytesInRun)),
  });
  const { files, leftOut } = await findArtifacts(tree, '', 0);
  expect([files.length, leftOut]).toEqual([limits.artifactsInRun, 3]);
});
