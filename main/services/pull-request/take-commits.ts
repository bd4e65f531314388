import { campaignRef } from '#main/engine/director/commits.ts';
import { git } from '#main/system/git/git.ts';
import { findGitLfs, largeFilesIn } from '#main/system/git/lfs.ts';
import { holdsChanges, mergeTree } from '#main/system/git/merge-tree.ts';
import { writeCommit } from '#main/system/git/objects.ts';
import { isAncestor, setRef } from '#main/system/git/refs.ts';
import { commitIdentity } from '#main/system/git/repository.ts';
import type { Ledger } from '#main/system/store/ledger.ts';
import { BelayError } from '#shared/errors.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { listSome, shortHash } from '#shared/text.ts';
import { describeBranch } from '../branch/describe-branch.ts';
import { offerBranch } from '../branch/fetch.ts';
import { moveBranch } from '../branch/hand-commits.ts';
import type { Link } from './link.ts';

/** Makes what others have pushed to the forge's branch part of the campaign. */
export async function takePushedCommits(ledger: Ledger, link: Link): Promise<void> {
  const { state } = ledger;
  const { repo } = state.start;
  const { tip: theirs, transport } = link;
  if (!theirs || theirs === state.forge.shared) return;
  const isOurs = state.forge.pushes.at(-1)?.commit === theirs || (await isAncestor(repo, theirs, state.head.commit));
  if (!isOurs) {
    const tip = await joined(state, link, theirs);
    const branch = await describeBranch(state, tip);
    const keepsWork = branch && (branch.kept > 0 || branch.commits.some(({ replaces }) => replaces));
    if (!branch || !(keepsWork || (await holdsChanges(repo, tip, state.baseCommit, state.head.commit))))
      throw new BelayError(
        'conflict',
        `Someone has replaced ${link.destination.branch} on the forge with other work, at ${shortHash(theirs)}. Belay has changed neither side. Have them put it back, or close the pull request and open another.`,
      );
    const hasLargeFiles = (await largeFilesIn(repo, [theirs, `^${state.head.commit}`])).length > 0;
    if (hasLargeFiles && 'program' in (await findGitLfs(repo))) await transport.fetchLargeFiles(theirs);
    // A rewrite leaves the commits that the proofs were of on no branch.
    await setRef(repo, campaignRef(state, `forge/before/${shortHash(state.head.commit)}`), state.head.commit);
    await moveBranch(ledger, tip, branch);
    await offerBranch(state);
  }
  ledger.append({ type: 'branch_shared', commit: theirs });
}

async function joined({ start, head, forge }: CampaignState, { destination }: Link, theirs: string): Promise<string> {
  const { repo, branch } = start;
  const { shared } = forge;
  if (await isAncestor(repo, head.commit, theirs)) return theirs;
  if (shared && !(await isAncestor(repo, shared, theirs))) {
    // A merge would bring back the commits that they rewrote.
    if (shared === head.commit || (await holdsChanges(repo, theirs, shared, head.commit))) return theirs;
    throw new BelayError(
      'conflict',
      `Someone has rewritten ${destination.branch} on the forge, and the campaign has newer commits. Move them over in ${repo}, with \`git rebase --onto ${shortHash(theirs)} ${shortHash(shared)} ${branch}\`.`,
    );
  }
  const { tree, conflicts } = await mergeTree(repo, head.commit, theirs);
  if (conflicts.length > 0)
    throw new BelayError(
      'conflict',
      `The commits that others pushed conflict with the campaign’s, in ${listSome(conflicts)}. Check out ${branch} in ${repo}, and run \`git merge ${shortHash(theirs)}\`.`,
    );
  const message = `Merge what others pushed to ${destination.branch}`;
  return writeCommit(repo, { tree, parents: [head.commit, theirs], message, identity: await commitIdentity(repo) });
}

/** After a rewrite by the user, a push may replace Belay's own earlier ones, and nobody else's. */
export async function requireNobodyOverwritten(
  { start, head, forge }: CampaignState,
  { tip, baseTip }: Link,
): Promise<void> {
  const { repo, branch } = start;
  if (!tip || (await isAncestor(repo, tip, head.commit))) return;
  const list = async (...revisions: string[]): Promise<string[]> =>
    (await git(repo, ['rev-list', '--ignore-missing', '--stdin'], { input: `${revisions.join('\n')}\n` })).text.split(
      '\n',
    );
  const pushed = new Set<string>();
  for (const { commit, over } of forge.pushes)
    for (const it of await list(commit, `^${over ?? baseTip}`, `^${baseTip}`)) pushed.add(it);
  const { text: cherries } = await git(repo, ['cherry', head.commit, tip]);
  const dropped = await list(tip, `^${head.commit}`, `^${baseTip}`);
  const lost = dropped.filter((it) => it && !pushed.has(it) && !cherries.includes(`- ${it}`));
  if (lost.length === 0) return;
  throw new BelayError(
    'conflict',
    `The forge’s branch has other people’s commits that ${branch} has lost: ${listSome(lost.map(shortHash))}. Belay does not push over them. Check out ${branch} in ${repo}, and run \`git merge ${shortHash(tip)}\`.`,
  );
}
