import { fetchBranch, readableAt } from '#main/services/branch/fetch.ts';
import { takeHandCommits } from '#main/services/branch/hand-commits.ts';
import { mergeTargets } from '#main/services/branch/target.ts';
import { mergeCampaign, undoMerge } from '#main/services/delivery/merge.ts';
import { reconcileMerge } from '#main/services/delivery/reconcile.ts';
import { followLines } from '#main/services/review/follow-lines.ts';
import { commentTasks, conflictTask } from '#main/services/review/follow-ups.ts';
import { readNotes, saveNotes } from '#main/services/review/notes.ts';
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
}

async function restart(id: string, host: Host): Promise<void> {
  const { repo, mode } = readSummary(findCampaign(id));
  await launchRunner({ repo, mode, id }, { until: 'started', env: host.storedKeys() });
}

export const handlers: Handlers<'review', Host> = {
  open: ({ id, into }) => reviewCampaign(findCampaign(id), into),
  firstFiles: async ({ id, from, to }) => firstFiles(...(await readable(id)), from, to),
  files: async ({ id, from, to }) => filesBetween(await fetched(id), from, to),
  async secrets({ id, from, to }) {
    const found = await findSecrets((await fetched(id)).start.repo, [to, `^${from}`]);
    return { paths: pathsWithSecrets(found), inHistory: secretsInHistory(found) };
  },
  search: async ({ id, from, to, text }) => filesWithText((await fetched(id)).start.repo, from, to, text),
  follow: async ({ id, places, to }) => followLines((await readable(id))[1], places, to),
  blobs: async ({ id, hashes, encoding }) =>
    (await readBlobs((await readable(id))[1], hashes)).map((blob) => blob.toString(encoding)),
  notes: ({ id }) => readNotes(findCampaign(id)),
  saveNotes: ({ id, notes }) => saveNotes(findCampaign(id), notes),

  targets: async ({ id }) => mergeTargets(await fetched(id)),

  async preview({ id, through, into }) {
    const { state, obstacle } = await currentBranchOf(findCampaign(id));
    return previewMerge(state, { through, into, obstacle });
  },

  async sendBack({ id, comments }, host) {
    await addWork(id, (state) => commentTasks(state, comments));
    const files = findCampaign(id);
    saveNotes(files, { ...readNotes(files), comments: [] });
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
