import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { Intake, Mode } from '#main/engine/director/mode.ts';
import { takeLease, type Lease } from '#main/system/files/lease.ts';
import { findCampaign, listCampaigns, readState } from '#main/system/store/campaigns.ts';
import { projectFolder } from '#main/system/store/home.ts';
import { advise, byDoor } from '#shared/advice.ts';
import { BelayError } from '#shared/errors.ts';
import { isActive } from '#shared/ledger/state.ts';
import { numbered, slug } from '#shared/text.ts';
import { onCampaign } from '#shared/wording/remedies.ts';

/**
 * Names a campaign, and leases that name. The same work keeps the name that it had. Other work that comes to the same
 * name gets a number, since a campaign's branch, its plan and its resumption all go by its name.
 */
export async function claimName(
  repo: string,
  mode: Mode['name'],
  { name: wanted, identity }: Intake,
): Promise<{ name: string; lease: Lease }> {
  const leaseOn = (name: string): Promise<Lease | null> =>
    takeLease(join(projectFolder(repo), 'leases', `${mode}-${slug(name)}`));
  const requireLease = async (name: string, shown = name): Promise<Lease> => {
    const lease = await leaseOn(name);
    if (lease) return lease;
    const terminal = '`belay status` shows it, and `belay stop` stops it.';
    const other = listCampaigns(repo).campaigns.find((it) => it.name === shown && isActive(it.status));
    const remedy = other
      ? onCampaign(other.id, terminal, 'Wait for it, or stop it.')
      : byDoor(terminal, 'It will be listed in a moment.');
    throw new BelayError('unfinished_campaign', advise`${shown} is already running or queued. ${remedy}`);
  };
  if (!identity) return { name: wanted, lease: await requireLease(wanted) };

  const campaigns = listCampaigns(repo).campaigns.filter(
    (it) => it.mode === mode && it.status !== 'refused' && it.status !== 'discarded',
  );
  const own = campaigns
    .filter(({ name }) => name === wanted || name === numbered(wanted, Number(/\d+$/.exec(name)?.[0])))
    .find(({ id }) => identity.matches(readState(findCampaign(id))));
  const firstFree = async (): Promise<{ name: string; lease: Lease }> => {
    for (let number = 1; ; number++) {
      const name = numbered(wanted, number);
      const isUsed = campaigns.some((it) => slug(it.name).toLowerCase() === slug(name).toLowerCase());
      const lease = !isUsed && !identity.isTaken(name) && (await leaseOn(name));
      if (lease) return { name, lease };
    }
  };
  // A runner that has no ledger yet is in no list, so only this tells a second start of the same work from other work.
  const work = await requireLease(createHash('sha256').update(identity.key).digest('hex'), own?.name ?? wanted);
  try {
    const { name, lease } = own ? { name: own.name, lease: await requireLease(own.name) } : await firstFree();
    return { name, lease: { [Symbol.dispose]: () => [lease, work].forEach((it) => it[Symbol.dispose]()) } };
  } catch (error) {
    work[Symbol.dispose]();
    throw error;
  }
}
