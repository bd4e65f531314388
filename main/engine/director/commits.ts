import { asCommitted } from '#main/system/git/line-endings.ts';
import { writeCommit } from '#main/system/git/objects.ts';
import { resolveRef, setRef } from '#main/system/git/refs.ts';
import type { Row } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import type { Context } from './context.ts';
import type { CommitAction } from './mode.ts';

export function campaignRef(state: CampaignState, name: string): string {
  return `refs/belay/${state.start.id}/${name}`;
}

/** Crash-proof: the commit exists and is named in the ledger before the branch moves, so a resume only finishes it. */
export async function commit(context: Context, action: CommitAction): Promise<void> {
  const { ledger, workspace } = context;
  const { open, start } = ledger.state;
  const intent = open?.type === 'commit_intended' ? open : await intendCommit(context, action);
  await setRef(workspace.folders.gitDir, `refs/heads/${start.branch}`, intent.commit);
  await workspace.workTree.checkout(intent.tree);
  workspace.workTree.attach({ branch: start.branch });
  ledger.append({
    type: 'committed',
    commit: intent.commit,
    tree: intent.tree,
    subject: action.message.split('\n')[0] ?? '',
  });
}

async function intendCommit(
  { ledger, workspace, identity }: Context,
  { tree: judged, files, message }: CommitAction,
): Promise<Pick<Row<'commit_intended'>, 'commit' | 'tree'>> {
  const { gitDir, repo } = workspace.folders;
  let tree = judged;
  for (const [path, text] of Object.entries(files))
    tree = await workspace.workTree.checkoutWith(
      tree,
      path,
      await asCommitted(repo, ledger.state.baseCommit, path, text),
    );
  const {
    head: { commit: parent },
    incoming,
  } = ledger.state;
  const hash = await writeCommit(gitDir, {
    tree,
    parents: incoming ? [parent, incoming.commit] : [parent],
    message,
    identity,
  });
  ledger.append({ type: 'commit_intended', commit: hash, parent, tree });
  return { commit: hash, tree };
}

/** Keeps uncommitted work as a commit under a ref of the campaign's. Returns the ref, or null if there was none. */
export async function shelve(
  { ledger: { state }, workspace, identity }: Pick<Context, 'ledger' | 'workspace' | 'identity'>,
  tree: string,
  name: string,
): Promise<string | null> {
  if (tree === state.head.tree) return null;
  const { gitDir } = workspace.folders;
  const ref = campaignRef(state, name);
  await setRef(
    gitDir,
    ref,
    await writeCommit(gitDir, { tree, parents: [state.head.commit], message: 'Unfinished work', identity }),
  );
  return ref;
}

export async function park(context: Context): Promise<void> {
  const { ledger, workspace } = context;
  const { tree, head, seq } = ledger.state;
  const ref = await shelve(context, tree, `parked/${seq}`);
  await workspace.workTree.checkout(head.tree);
  await workspace.workTree.scrub(head.tree, { ignored: false });
  const commit = (ref && (await resolveRef(workspace.folders.gitDir, ref))) ?? undefined;
  ledger.append({ type: 'parked', ref, commit, tree: head.tree });
}
