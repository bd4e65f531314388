import { isLeased } from '#main/system/files/lease.ts';
import { campaignExists, findCampaign, listCampaigns } from '#main/system/store/campaigns.ts';
import { BelayError } from '#shared/errors.ts';
import { projectKind } from '../project/kind.ts';
import { repositoryIfAny } from '../project/locate.ts';

/**
 * The id of the newest campaign with that name, in the repository around `folder` or the current folder. An id, or a
 * name that no campaign has, comes back as it is.
 */
export async function resolveCampaignId(idOrName: string, folder?: string): Promise<string> {
  if (campaignExists(idOrName)) {
    // The repository may have moved here. A campaign that still runs from its old place has to be stopped by its id first.
    if (!isLeased(findCampaign(idOrName).lease)) await repositoryIfAny(folder).catch(unlessNoRepository);
    return idOrName;
  }
  const repo = await repositoryIfAny(folder);
  const named = listCampaigns().campaigns.filter(({ name, status }) => name === idOrName && status !== 'refused');
  const found =
    named.find((campaign) => !repo || campaign.repo === repo) ??
    named.find((campaign) => folder === undefined && projectKind(campaign.repo).namedFromAnywhere);
  return found?.id ?? idOrName;
}

function unlessNoRepository(error: unknown): void {
  if (!(error instanceof BelayError && error.code === 'not_a_repository')) throw error;
}
