import { describeAttachment } from '#main/services/copilot/attachment.ts';
import { Copilot } from '#main/services/copilot/copilot.ts';
import { copilots } from '#main/services/copilot/registry.ts';
import { removeRecord, transcriptPath } from '#main/services/copilot/stored.ts';
import { readTranscript } from '#main/system/store/transcript.ts';
import type { Handlers } from '#shared/api/contract.ts';
import { BelayError } from '#shared/errors.ts';
import type { Host } from './host.ts';

const pageBytes = 2 * 1024 ** 2;

function copilotOf(repo: string, host: Host): Copilot {
  const known = copilots.get(repo);
  if (known) return known;
  const copilot = new Copilot(repo, host);
  copilots.set(repo, copilot);
  host.signal.addEventListener('abort', () => void copilot.close());
  return copilot;
}

export const handlers: Handlers<'copilot', Host> = {
  list: ({ repo }, host) => copilotOf(repo, host).list(),
  create: async ({ repo, attach }, host) =>
    copilotOf(repo, host).create(attach ? await describeAttachment(attach) : { about: null, context: '' }),
  transcript: ({ repo, id, offset }) => readTranscript(transcriptPath(repo, id), offset, pageBytes),
  send: ({ repo, id, text }, host) =>
    copilotOf(repo, host)
      .send(id, text)
      .then(() => {}),
  answer: ({ repo, id, request, allow }, host) => copilotOf(repo, host).answer(id, request, allow),
  cancel: ({ repo, id }, host) => copilotOf(repo, host).cancel(id),
  setModel: ({ repo, id, model }, host) => copilotOf(repo, host).setModel(id, model),
  draftTrack: ({ repo, id }, host) => copilotOf(repo, host).draftTrack(id),
  discardPlan: ({ repo, id }, host) => copilotOf(repo, host).discardPlan(id),

  remove({ repo, id }, host) {
    if (copilotOf(repo, host).isBusy(id))
      throw new BelayError('wrong_state', 'The agent is still answering. Cancel that first.');
    removeRecord(repo, id);
  },
};
