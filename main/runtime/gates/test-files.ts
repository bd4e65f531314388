import type { CampaignState } from '#shared/ledger/state.ts';
import { pathMatcher } from './path-matcher.ts';

export function testFileMatcher({ settings }: Pick<CampaignState, 'settings'>): (path: string) => boolean {
  return pathMatcher(settings.test_files);
}
