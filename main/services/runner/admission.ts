import { randomBytes } from 'node:crypto';
import type { Intake, Mode } from '#main/engine/director/mode.ts';
import type { Lease } from '#main/system/files/lease.ts';
import { listBranches } from '#main/system/git/refs.ts';
import { findCampaign, listCampaigns, readSummary } from '#main/system/store/campaigns.ts';
import { advise } from '#shared/advice.ts';
import type { RunRequest } from '#shared/api/run-request.ts';
import { BelayError } from '#shared/errors.ts';
import type { Entry } from '#shared/ledger/rows.ts';
import { isUnfinished } from '#shared/ledger/state.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { slug } from '#shared/text.ts';
import { statusWords } from '#shared/wording/campaign.ts';
import { onCampaign } from '#shared/wording/remedies.ts';
import { claimName } from './campaign-name.ts';

export interface NewCampaign {
  id: string;
  name: string;
  branch: string;
  entries: Entry[];
  /** What tells its work from other work of the same name. */
  key?: string;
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
  const taken: Intake = named ? { name: named.name, entries: [] } : await intake(mode, request);
  const { name, lease } = await claimName(repo, mode.name, taken);
  try {
    const earlier = id ? named : unfinished(name);
    if (earlier && !resume && !id) {
      const remedy = onCampaign(
        earlier.id,
        `Go on with it by adding --resume, or drop it with \`belay discard ${earlier.id}\`.`,
        'Resume or discard that one first.',
      );
      throw new BelayError(
        'unfinished_campaign',
        advise`${name} has an unfinished campaign, ${earlier.id} (${statusWords[earlier.status].toLowerCase()}). ${remedy}`,
      );
    }
    if (earlier) return { ...lease, earlier };
    const campaignId = `${slug(name).slice(0, 32)}-${randomBytes(3).toString('hex')}`;
    const branch = await freeBranch(repo, `${mode.name}/${slug(name)}`);
    const entries = [...taken.entries, ...(taken.entriesNamed?.(name) ?? [])];
    return {
      ...lease,
      fresh: { id: campaignId, name, branch, entries, key: taken.identity?.key },
    };
  } catch (error) {
    lease[Symbol.dispose]();
    throw error;
  }
}

async function intake(mode: Mode, request: RunRequest): Promise<Intake> {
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
