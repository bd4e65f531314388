import { fetchBranch, readableAt } from '#main/services/branch/fetch.ts';
import { takeHandCommits } from '#main/services/branch/hand-commits.ts';
import { mergeTargets } from '#main/services/branch/target.ts';
import { mergeCampaign, undoMerge } from '#main/services/delivery/merge.ts';
import { reconcileMerge } from '#main/services/delivery/reconcile.ts';
import { anchorAt, atTip, followAnchors } from '#main/services/review/comments.ts';
import { diffStart } from '#main/services/review/diff-start.ts';
import { followLines } from '#main/services/review/follow-lines.ts';
import { commentTasks, conflictTask, repairTask } from '#main/services/review/follow-ups.ts';
import { changeNotes, readNotes } from '#main/services/review/notes.ts';
import {
  currentBranchOf,
  filesBetween,
  firstFiles,
  previewMerge,
  reviewCampaign,
} from '#main/services/review/review.ts';
import { hintTasks } from '#main/services/review/unseen-hints.ts';
import { filesWithText } from '#main/services/review/search.ts';
import { findSecrets, pathsWithSecrets, secretsInHistory } from '#main/services/review/secrets.ts';
import { textDiffs } from '#main/services/review/text-diff.ts';
import { openIdle } from '#main/services/runner/control.ts';
import { launchRunner } from '#main/services/runner/launch.ts';
import { readBlobs } from '#main/system/git/objects.ts';
import { findCampaign, readState, readSummary } from '#main/system/store/campaigns.ts';
import type { Handlers } from '#shared/api/contract.ts';
import type { Entry, Row } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { describeRow } from '#shared/wording/narration.ts';
import type { Host } from './host.ts';

async function readable(id: string): Promise<[CampaignState, string]> {
  const files = findCampaign(id);
  const state = readState(files);
  // What `diffStart` makes is only in the user's repository.
  if (state.baseCommit !== state.start.base_commit) await fetchBranch(state, files);
  return [state, await readableAt(state, files)];
}

async function fetched(id: string): Promise<CampaignState> {
  const files = findCampaign(id);
  const state = readState(files);
  await fetchBranch(state, files);
  return state;
}

async function addWork(id: string, work: (state: CampaignState) => Entry | Promise<Entry>): Promise<void> {
  using ledger = await openIdle(findCampaign(id));
  await reconcileMerge(ledger);
  await takeHandCommits(ledger);
  await fetchBranch(ledger.state, ledger.files);
  ledger.append(await work(ledger.state));
  // Whatever comes of it is new to the person who asked for it.
  await changeNotes(ledger.files, { kind: 'seen', tip: ledger.state.head.commit });
}

async function restart(id: string, host: Host): Promise<void> {
  const { repo, mode } = readSummary(findCampaign(id));
  await launchRunner({ repo, mode, id }, { until: 'started', env: host.storedKeys() });
}

export const handlers: Handlers<'review', Host> = {
  open: ({ id, into }) => reviewCampaign(findCampaign(id), into),
  diffStart: async ({ id, from, to }) => diffStart(await fetched(id), from, to),
  firstFiles: async ({ id, from, to }) => firstFiles(...(await readable(id)), from, to),
  files: async ({ id, from, to }) => filesBetween(await fetched(id), from, to),
  async secrets({ id, from, to }) {
    const found = await findSecrets((await fetched(id)).start.repo, [to, `^${from}`]);
    return { paths: pathsWithSecrets(found), inHistory: secretsInHistory(found) };
  },
  search: async ({ id, from, to, text }) => filesWithText((await fetched(id)).start.repo, from, to, text),
  follow: async ({ id, places, to }) => followLines((await readable(id))[1], places, to),
  followAnchors: async ({ id, anchors, ...range }) => followAnchors((await fetched(id)).start.repo, anchors, range),
  anchorAt: async ({ id, at, folder }) => anchorAt((await currentBranchOf(findCampaign(id))).state, at, folder),
  diffs: async ({ id, pairs }) => textDiffs((await readable(id))[1], pairs),
  blobs: async ({ id, hashes }) =>
    (await readBlobs((await readable(id))[1], hashes)).map((blob) => blob.toString('base64')),
  notes: ({ id }) => readNotes(findCampaign(id)),
  changeNotes: ({ id, change }) => changeNotes(findCampaign(id), change),

  targets: async ({ id }) => mergeTargets(await fetched(id)),

  async preview({ id, through, into }) {
    const { state, obstacle } = await currentBranchOf(findCampaign(id));
    return previewMerge(state, { through, into, obstacle });
  },

  async sendBack({ id, comments }, host) {
    await addWork(id, async (state) => commentTasks(state, await atTip(state, comments)));
    await changeNotes(findCampaign(id), { kind: 'delete_comments', ids: comments.map((it) => it.id) });
    await restart(id, host);
  },

  async sendBackHints({ id }, host) {
    await addWork(id, hintTasks);
    await restart(id, host);
  },

  async resolve({ id, into }, host) {
    await addWork(id, (state) => conflictTask(state, into));
    await restart(id, host);
  },

  async repair({ id, into }, host) {
    await addWork(id, (state) => repairTask(state, into));
    await restart(id, host);
  },

  async merge({ id, ...request }, host) {
    const files = findCampaign(id);
    const onRow = (row: Row): void => {
      const line =
        row.type === 'gate_started'
          ? { tone: 'plain' as const, text: 'Running the gates on the merged result…' }
          : describeRow(row);
      if (line) host.emit({ type: 'progress', id, line });
    };
    await mergeCampaign(files, request, { signal: host.signal, onRow });
    return readSummary(files);
  },

  async undo({ id }) {
    const files = findCampaign(id);
    await undoMerge(files);
    return readSummary(files);
  },
};
