import type { Campaign } from '#shared/ledger/summary.ts';
import { useCampaigns } from '../state/campaigns.ts';

const keyOf = ({ id }: Campaign): string => `seen stuck ${id}`;

/** The campaigns that had given up or lost their runner when the page opened, until the user has seen that. */
export function useStuckCampaigns(): { stuck: Campaign[]; dismiss: () => void } {
  const { campaigns, stoppedAtStart } = useCampaigns();
  const isStuck = ({ status }: Campaign): boolean => status === 'gave_up' || status === 'interrupted';
  const see = (campaign: Campaign): void => localStorage.setItem(keyOf(campaign), campaign.updated_at);
  const stuck = campaigns.filter(
    (it) => isStuck(it) && stoppedAtStart.includes(it.id) && localStorage.getItem(keyOf(it)) !== it.updated_at,
  );
  return {
    stuck,
    dismiss() {
      useCampaigns.setState({ stoppedAtStart: [] });
      stuck.forEach(see);
    },
  };
}
