import picomatch from 'picomatch';
import type { CampaignState } from '#shared/ledger/state.ts';

export function testFileMatcher({ settings }: Pick<CampaignState, 'settings'>): (path: string) => boolean {
  // "test" and "test/" mean the folder's contents, as they do in a .gitignore.
  const patterns = settings.test_files
    .map((pattern) => pattern.replace(/^\.\/|\/$/g, ''))
    .flatMap((pattern) => [pattern, `${pattern}/**`]);
  const matches = picomatch(patterns, { dot: true });
  return (path) => matches(path);
}
