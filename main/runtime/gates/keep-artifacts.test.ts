import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { limits } from '#shared/limits.ts';
import { keepArtifacts } from './keep-artifacts.ts';

const run = (...names) => ({
  files: names.map((name) => ({ name, format: name.split('.')[1], content: Buffer.from(name) })),
  leftOut: 0,
});

function outputFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'belay-artifacts-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test('a campaign that is full takes no new file, and still names one that it has', () => {
  const folder = outputFolder();
  const kept = keepArtifacts(run('a.png'), folder, [], [])?.kept ?? [];
  const huge = { name: 'huge', kind: 'trace' as const, file: 'huge', bytes: limits.artifactBytesInCampaign };
  const receipts = [{ artifacts: { kept: [...kept, huge], left_out: 0 } }];
  expect(keepArtifacts(run('a.png', 'b.png'), folder, receipts, [])).toEqual({ kept, left_out: 1 });
  expect(readdirSync(folder)).toEqual([kept[0]?.file]);
});

test('where secrets are granted, no trace is kept and names are redacted', () => {
  expect(keepArtifacts(run('sesame-1234.png', 'trace.zip'), outputFolder(), [], ['sesame-1234'])).toMatchObject({
    kept: [{ name: '[redacted].png', kind: 'screenshot' }],
    left_out: 1,
  });
});
