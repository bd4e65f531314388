import { isUtf8 } from 'node:buffer';
import type { Refusal } from '#main/runtime/workspace/user-rules.ts';
import type { Workspace } from '#main/runtime/workspace/workspace.ts';
import type { Change, TreeEdit } from '#main/system/git/objects.ts';
import { allSpellings, redact, SecretFinder, type Secret } from '#main/system/secrets/redact.ts';
import { BelayError } from '#shared/errors.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { defaultFileMb } from '#shared/schemas/settings.ts';
import { listSome } from '#shared/text.ts';

// Some things may not be committed, whatever the tests say. They are taken out before a turn's work is saved, so that no
// ref, bundle or diff ever holds them, and the turn goes back to the agent.

export interface Withheld {
  /** What takes them out of the tree. */
  edits: TreeEdit[];
  /** For the agent. Empty if there is nothing. */
  reason: string;
}

interface Leak {
  change: Change;
  secrets: Secret[];
  /** The file's content, if it is text that can be edited. */
  text: string | null;
}

const undo = ({ before, rawPath }: Change): TreeEdit => ({ ...before, rawPath });

/** The commit whose rules and contents are the user's own. */
export const baseOf = ({ lane, baseCommit }: LaneState): string => lane.incoming?.commit ?? baseCommit;

/** Judges the `changes` that lead to `tree`, which has just been snapshotted. */
export async function withhold(
  state: LaneState,
  workspace: Workspace,
  tree: string,
  changes: Change[],
): Promise<Withheld> {
  const refusals = changes.length > 0 ? await workspace.rules.refusals(baseOf(state), tree, changes) : [];
  const refused = new Set(refusals.map(({ change }) => change));
  const leaks = await findLeaks(
    workspace,
    baseOf(state),
    changes.filter((change) => !refused.has(change)),
  );
  const edits = [...refused].map(undo);
  for (const leak of leaks) edits.push(await withoutSecrets(workspace, leak));
  const { oversized } = workspace.workTree;
  const sentences = [
    leaks.length > 0 &&
      `A secret of the user’s cannot be committed, plain or encoded, so it has been taken out of ${leakWords(leaks)}. Read it at run time from where it was given, and put a made-up value in examples and tests.`,
    ...refusalWords(refusals),
    oversized.length > 0 &&
      `A file of more than ${state.settings.limits.file_mb ?? defaultFileMb} MB (\`file_mb\`) cannot be committed. Remove these, make them smaller, or add them to .gitignore: ${listSome(oversized)}.`,
  ];
  return { edits, reason: sentences.filter(Boolean).join(' ') };
}

function leakWords(leaks: Leak[]): string {
  const namesOf = (secrets: Secret[]): string => listSome([...new Set(secrets.map(({ name }) => name))], 3);
  return listSome(leaks.map(({ change, secrets }) => `${change.path} (${namesOf(secrets)})`));
}

function refusalWords(refusals: Refusal[]): string[] {
  return [...new Set(refusals.map(({ filter }) => filter))].map((filter) => {
    const paths = listSome(refusals.flatMap((it) => (it.filter === filter ? it.change.path : [])));
    return filter === null
      ? `The user’s own git settings ignore ${paths}, and a .gitignore cannot overrule them here, so that has been removed. Use another name.`
      : `Git must store ${paths} through the filter "${filter}", which cannot run here, so that change has been undone. Do not put the content anywhere else. If the work needs it, say that you are blocked.`;
  });
}

/** The granted secrets that `changes` add. One that the user has committed themselves is no news. */
async function findLeaks({ git, secrets }: Workspace, base: string, changes: Change[]): Promise<Leak[]> {
  if (secrets.length === 0) return [];
  const finder = new SecretFinder(secrets);
  const search = async (hashes: string[]): Promise<Map<string, Omit<Leak, 'change'>>> => {
    const found = new Map<string, Omit<Leak, 'change'>>();
    for await (const { hash, raw, whole } of git.contents([...new Set(hashes)])) {
      const here = finder.find(raw);
      if (here.length === 0) continue;
      const bytes = Buffer.from(raw, 'latin1');
      const text = whole && isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : null;
      found.set(hash, { secrets: [...new Set([...(found.get(hash)?.secrets ?? []), ...here])], text });
    }
    return found;
  };
  const written = changes.filter(({ status }) => status !== 'D');
  const inNew = await search(written.map(({ after }) => after.hash));
  const suspects = written.filter(({ after }) => inNew.has(after.hash));
  const inOld = await search(suspects.flatMap(({ status, before }) => (status === 'A' ? [] : before.hash)));
  const known = await committedAlready(
    git,
    base,
    [...inNew.values()].flatMap((it) => it.secrets),
  );
  return written.flatMap((change) => {
    const { secrets: inside = [], text = null } = inNew.get(change.after.hash) ?? {};
    const inName = change.status === 'A' ? finder.find(change.rawPath) : [];
    const added = inside.filter((it) => !known.has(it) && !inOld.get(change.before.hash)?.secrets.includes(it));
    if (inName.length > 0) return { change, secrets: inName, text: null };
    return added.length > 0 ? { change, secrets: added, text } : [];
  });
}

/** Whether a text of Belay's own making, such as the ticked plan, would add a secret to the repository. */
export async function wouldLeak({ git, secrets }: Workspace, base: string, text: string): Promise<boolean> {
  const found = new SecretFinder(secrets).find(Buffer.from(text).toString('latin1'));
  return (await committedAlready(git, base, found)).size < found.length;
}

async function committedAlready(git: Workspace['git'], base: string, secrets: Secret[]): Promise<Set<Secret>> {
  const known = new Set<Secret>();
  for (const secret of new Set(secrets))
    if (typeof secret.value === 'string' && (await git.holds(base, secret.value))) known.add(secret);
  return known;
}

/** The rest of a text file is the agent's work, and stays. */
async function withoutSecrets({ git }: Workspace, { change, secrets, text }: Leak): Promise<TreeEdit> {
  const cleaned = text === null ? null : redact(text, allSpellings(secrets));
  if (cleaned === null || new SecretFinder(secrets).find(Buffer.from(cleaned).toString('latin1')).length > 0)
    return undo(change);
  return { mode: change.after.mode, hash: await git.write(cleaned), rawPath: change.rawPath };
}

/** Before a gate, since a person may have edited the workspace between sittings. Their files are left alone. */
export async function requireNothingToWithhold(state: LaneState, workspace: Workspace): Promise<void> {
  const { tree, lastTurn } = state.lane;
  if (tree === lastTurn?.tree || tree === state.head.tree) return;
  const changes = await workspace.git.diff((state.lane.incoming ?? state.head).tree, tree);
  const leaks = await findLeaks(workspace, baseOf(state), changes);
  const [refusal] = await workspace.rules.refusals(baseOf(state), tree, changes);
  const why = refusal?.filter ? `needs the filter "${refusal.filter}"` : 'is ignored by your git';
  const problem =
    leaks.length > 0 ? `there is a secret in ${leakWords(leaks)}` : refusal && `${refusal.change.path} ${why}`;
  if (problem)
    throw new BelayError(
      'environment',
      `The work cannot be committed, because ${problem}. Take that out in ${state.lane.workspace}, then resume.`,
    );
}
