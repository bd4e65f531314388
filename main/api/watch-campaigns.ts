import { CampaignWatcher } from '#main/system/store/watch.ts';

/** For a host that stays open: follows the campaigns, and announces those that have lost their runner, then or later. */
export function watchCampaigns(
  signal: AbortSignal,
  emit: ConstructorParameters<typeof CampaignWatcher>[0],
): CampaignWatcher {
  const announce = async (): Promise<void> => {
    const { announceInterrupted } = await import('#main/services/runner/announce.ts');
    for (const warning of await announceInterrupted(signal)) console.error(warning);
  };
  const watcher = new CampaignWatcher((event, before) => {
    emit(event, before);
    if (event.type === 'campaign' && event.campaign.status === 'interrupted') void announce();
  });
  if ([...watcher.campaigns.values()].some(({ status }) => status === 'interrupted')) void announce();
  signal.addEventListener('abort', () => watcher[Symbol.dispose]());
  return watcher;
}
