import { campaignExists, listCampaigns } from '#main/system/store/campaigns.ts';
import { projectKind } from '../project/kind.ts';
import { repositoryIfAny } from '../project/locate.ts';

/**
 * The id of the newest campaign with that name, in the repository around `folder` or the current folder. An id, or a
 * name that no campaign has, comes back as it is.
 */
export async function resolveCampaignId(idOrName: string, folder?: string): Promise<string> {
  if (campaignExists(idOrName)) return idOrName;
  const repo = await repositoryIfAny(folder);
  const named = listCampaigns().campaigns.filter(({ name, status }) => name === idOrName && status !== 'refused');
  const found =
    named.find((campaign) => !repo || campaign.repo === repo) ??
    named.find((campaign) => folder === undefined && projectKind(campaign.repo).namedFromAnywhere);
  return found?.id ?? idOrName;
}
