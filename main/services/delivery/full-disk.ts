import { tmpdir } from 'node:os';
import { workspacesFolder } from '#main/runtime/workspace/layout.ts';
import { diskBehind, fullDiskWords, mentionsFullDisk } from '#main/system/files/disk-space.ts';
import { gitPaths } from '#main/system/git/checkout.ts';
import { resolveRef } from '#main/system/git/refs.ts';
import type { Ledger } from '#main/system/store/ledger.ts';
import { advise, byDoor } from '#shared/advice.ts';
import { BelayError, toProblem } from '#shared/errors.ts';
import { baseOf } from '#shared/ledger/state.ts';
import { hasJournal } from './journal.ts';

/** Runs a merge or an undo. If that fails for want of room, the error names the disk and says where things stand. */
export async function namingFullDisk({ state, files }: Ledger, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    const { code, message } = toProblem(error);
    if (code !== 'environment' && !(code === 'signing_failed' && mentionsFullDisk(message))) throw error;
    const { repo } = state.start;
    const { commonDir } = await gitPaths(repo).catch(() => ({ commonDir: repo }));
    // Whatever found the disk full has named it, and may have freed it again.
    const named = /^The disk that holds (.+) is full\./.exec(message)?.[1];
    const disk = named ?? diskBehind(error, [repo, commonDir, files.folder, workspacesFolder(repo), tmpdir()]);
    if (!disk) throw error;
    const { commit, base_commit } = state.merge?.intent ?? {};
    const tip = await resolveRef(repo, `refs/heads/${baseOf(state)}`);
    const nextLook = byDoor('`belay status`', 'opening the review again');
    const outcome =
      tip === (state.merge?.done ? base_commit : commit)
        ? advise`${baseOf(state)} has been updated, but that could not be recorded. Free some space, and ${nextLook} will record it.`
        : hasJournal(repo)
          ? advise`Your checkout is half updated. Free some space, and ${nextLook} will put it back.`
          : 'Nothing has been changed. Free some space, then try again.';
    throw new BelayError('environment', advise`${fullDiskWords(disk)} ${outcome}`);
  }
}
