import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import type { Mode } from '#main/engine/director/mode.ts';
import { takeLease, type Lease } from '#main/system/files/lease.ts';
import { listBranches } from '#main/system/git/refs.ts';
import { findCampaign, listCampaigns, readSummary } from '#main/system/store/campaigns.ts';
import { projectFolder } from '#main/system/store/home.ts';
import type { RunRequest } from '#shared/api/run-request.ts';
import { BelayError } from '#shared/errors.ts';
import type { Entry } from '#shared/ledger/rows.ts';
import { isUnfinished } from '#shared/ledger/state.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { slug } from '#shared/text.ts';
import { statusWords } from '#shared/wording/campaign.ts';

export interface NewCampaign {
  id: string;
  name: string;
  branch: string;
  entries: Entry[];
}

/** The right to run one track, held for as long as the runner lives, so two starts at once give one campaign. */
export type Admission = Lease &
  ({ fresh: NewCampaign; earlier?: undefined } | { earlier: Campaign; fresh?: undefined });

export async function admit(mode: Mode, request: RunRequest): Promise<Admission> {
  const { repo, id, resume } = request;
  const unfinished = (name: string): Campaign | undefined =>
    listCampaigns(repo).campaigns.find(
      (it) => it.mode === mode.name && (it.name === name || it.id === name) && isUnfinished(it.status),
    );
  // A campaign can be resumed by name even when its plan was drafted, or has since been moved.
  const named = id ? readSummary(findCampaign(id)) : resume && request.track ? unfinished(request.track) : undefined;
  const { name, entries } = named ? { name: named.name, entries: [] } : await intake(mode, request);
  const lease = await takeLease(join(projectFolder(repo), 'leases', `${mode.name}-${slug(name)}`));
  if (!lease)
    throw new BelayError(
      'unfinished_campaign',
      `${name} is already running or queued. \`belay status\` shows it, and \`belay stop\` stops it.`,
    );
  try {
    const earlier = id ? named : unfinished(name);
    if (earlier && !resume && !id) {
      throw new BelayError(
        'unfinished_campaign',
        `${name} has an unfinished campaign, ${earlier.id} (${statusWords[earlier.status].toLowerCase()}). Go on with it by adding --resume, or drop it with \`belay discard ${earlier.id}\`.`,
      );
    }
    if (earlier) return { ...lease, earlier };
    const campaignId = `${slug(name).slice(0, 32)}-${randomBytes(3).toString('hex')}`;
    return {
      ...lease,
      fresh: { id: campaignId, name, branch: await freeBranch(repo, `${mode.name}/${slug(name)}`), entries },
    };
  } catch (error) {
    lease[Symbol.dispose]();
    throw error;
  }
}

async function intake(mode: Mode, request: RunRequest): ReturnType<Mode['intake']> {
  if (request.issue === undefined) return mode.intake(request);
  return (await import('../forge/issue-track.ts')).issueTrack(request, request.issue);
}

async function freeBranch(repo: string, wanted: string): Promise<string> {
  const used = listCampaigns(repo).campaigns.flatMap(({ branch, status }) => (status === 'refused' ? [] : branch));
  const taken = new Set([...(await listBranches(repo)), ...used]);
  let branch = wanted;
  for (let number = 2; taken.has(branch); number++) branch = `${wanted}-${number}`;
  return branch;
}
