import { readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { hasEndedSince, hasHintSince } from '#main/services/runner/late-requests.ts';
import { latestOutput, readLog } from '#main/services/status/campaign-log.ts';
import { currentCampaign, currentCampaigns } from '#main/services/status/current.ts';
import { resolveCampaignId } from '#main/services/status/resolve-id.ts';
import { isFile } from '#main/system/files/folders.ts';
import { readFrom } from '#main/system/files/read-from.ts';
import { readUserText } from '#main/system/files/user-text.ts';
import { transcriptOfLane } from '#main/system/store/campaign-files.ts';
import { findCampaign, listCampaigns, readState, readSummary } from '#main/system/store/campaigns.ts';
import { readLedger } from '#main/system/store/ledger-reader.ts';
import { openedFolder } from '#main/system/store/projects.ts';
import { readTranscript } from '#main/system/store/transcript.ts';
import type { Handlers } from '#shared/api/contract.ts';
import { BelayError } from '#shared/errors.ts';
import { isGoingOn, Timeline } from '#shared/ledger/timeline.ts';
import { limits } from '#shared/limits.ts';
import { forDoor } from './door.ts';
import type { Host } from './host.ts';

const pageBytes = 256 * 1024;
const latestLines = 8;

export const handlers: Handlers<'campaigns', Host> = {
  list({ repo }, host) {
    const { campaigns, damaged } = listCampaigns(repo);
    return { campaigns, damaged: damaged.map((it) => ({ ...it, ...forDoor(host, it) })) };
  },

  listCurrent: ({ repo }) => currentCampaigns(repo),

  get: ({ id }) => currentCampaign(findCampaign(id)),

  resolveId: ({ idOrName, folder }) => resolveCampaignId(idOrName, folder),

  refusal: ({ id }) => readState(findCampaign(id)).refusal,

  rows({ id, offset }) {
    const files = findCampaign(id);
    const campaign = readSummary(files);
    const { rows, bytes } = readLedger(files.ledger, offset);
    return { rows, offset: bytes, campaign };
  },

  transcript: ({ id, offset, lane }) => readTranscript(transcriptOfLane(findCampaign(id), lane), offset, pageBytes),

  output({ id, name }) {
    const { bytes, start } = readFrom(join(findCampaign(id).output, name), 0, pageBytes);
    return { text: bytes.toString(), cut: start > 0 };
  },

  artifact({ id, file }) {
    const path = join(findCampaign(id).output, file);
    if (!isFile(path)) throw new BelayError('wrong_state', `${path} has been deleted.`);
    const format = extname(file).slice(1);
    return { path, picture: format === 'zip' ? null : `data:image/${format};base64,${readFileSync(path, 'base64')}` };
  },

  logs: ({ id, follow }, host) =>
    readLog(findCampaign(id), { follow, signal: host.signal, onLine: (line) => host.emit({ type: 'log', line }) }),

  latestOutput({ id }) {
    const files = findCampaign(id);
    return Object.fromEntries(readSummary(files).running.map((it) => [it.lane, latestOutput(files, it, latestLines)]));
  },

  timeline({ id }) {
    const files = findCampaign(id);
    const timeline = new Timeline();
    for (const row of readLedger(files.ledger).rows) timeline.add(row);
    return timeline.entries(isGoingOn(readSummary(files).status) ? Date.now() : undefined);
  },

  announceInterrupted: async (_, host) =>
    (await import('#main/services/runner/announce.ts')).announceInterrupted(host.signal),

  report({ id }) {
    const { report } = readSummary(findCampaign(id));
    if (!report || !isFile(report))
      throw new BelayError(
        'wrong_state',
        'The report’s file is gone. The campaign’s activity still shows what happened.',
      );
    return readFileSync(report, 'utf8');
  },

  async start({ folder, ...request }, host) {
    const { launchRunner } = await import('#main/services/runner/launch.ts');
    const wanted = { ...request, folder: folder ?? openedFolder(request.repo) };
    return { id: await launchRunner(wanted, { until: 'started', env: host.storedKeys() }) };
  },

  async stop({ id, seen }) {
    const files = findCampaign(id);
    if (!hasEndedSince(files, seen)) await (await import('#main/services/runner/control.ts')).stopCampaign(files);
    return readSummary(files);
  },

  async hint({ id, text, seen }) {
    const files = findCampaign(id);
    if (!hasHintSince(files, seen, text))
      await (await import('#main/services/runner/control.ts')).sendHint(files, text);
  },

  draft: ({ id }) => readUserText(findCampaign(id).draft, limits.planBytes, 'bad_track'),

  approve: async ({ id, plan }) =>
    (await import('#main/services/runner/approval.ts')).approveDraft(findCampaign(id), plan),

  async discard({ id }) {
    const files = findCampaign(id);
    await (await import('#main/services/clean-up/discard.ts')).discardCampaign(files);
    return readSummary(files);
  },
};
