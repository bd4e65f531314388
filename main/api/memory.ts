import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { formatCard } from '#main/runtime/memory/card-file.ts';
import { cardFileName, readCards, updateCard, writeCard } from '#main/runtime/memory/cards.ts';
import { writeCatalog } from '#main/runtime/memory/catalog.ts';
import { knowledgeFolder, pathInRepository, resolveFolder } from '#main/runtime/memory/folder.ts';
import { findSeed, listSeeds, saveSeed } from '#main/runtime/memory/inbox.ts';
import { deliverCards, outbox } from '#main/runtime/memory/proposals.ts';
import { launchRunner } from '#main/services/runner/launch.ts';
import { isFolder } from '#main/system/files/folders.ts';
import type { Handlers } from '#shared/api/contract.ts';
import { BelayError, messageOf } from '#shared/errors.ts';
import { receivers } from '#shared/schemas/handoff.ts';
import type { Host } from './host.ts';

function failureOf(work: () => void): string[] {
  try {
    work();
    return [];
  } catch (error) {
    return [messageOf(error)];
  }
}

export const handlers: Handlers<'memory', Host> = {
  // People edit cards by hand too, so it is reading that keeps the catalog's file current.
  cards({ repo }) {
    const folder = knowledgeFolder(repo);
    const undelivered = failureOf(() => deliverCards(repo, folder)).map(
      (cause) => `New cards are waiting in ${outbox(repo)}, since the folder cannot be written: ${cause}`,
    );
    const { cards, unreadable } = readCards(folder);
    const isOwn = folder === resolveFolder(repo, null);
    const problems = [
      ...(isOwn || isFolder(folder) ? [] : [`There is no folder ${folder}. Put it back, or choose another with Move.`]),
      ...undelivered,
      ...unreadable.map(({ message }) => message),
      ...failureOf(() => writeCatalog(folder, cards)),
    ];
    const outside = pathInRepository(repo, folder) === null ? 'elsewhere' : 'repository';
    return { folder, place: isOwn ? 'belay' : outside, cards, problems };
  },

  addCard({ repo, wording }) {
    const path = join(knowledgeFolder(repo), cardFileName(wording.title, randomBytes(3).toString('hex')));
    const draft = { ...wording, kind: 'lesson' as const, receipts: [], commits: [] };
    return writeCard(path, formatCard(draft, { source: 'person', campaign: null }));
  },

  editCard: ({ repo, file, version, wording }) =>
    updateCard(join(knowledgeFolder(repo), file), version, ({ source, title, body }) => ({
      ...wording,
      ...(source !== 'person' && (title !== wording.title || body !== wording.body) && { edited: true }),
    })),

  setCardStatus: ({ repo, file, version, status }) =>
    updateCard(join(knowledgeFolder(repo), file), version, () => ({ status })),

  moveFolder: async ({ repo, to }) => (await import('#main/runtime/memory/move.ts')).moveFolder(repo, to),

  seeds: ({ repo }) => listSeeds(repo),

  setSeedStatus: ({ repo, id, status }) => void saveSeed(repo, { ...findSeed(repo, id), status, campaign: null }),

  async startSeed({ repo, id }, host) {
    const { renderSeed } = await import('#main/runtime/memory/seeds.ts');
    const filed = findSeed(repo, id);
    if (filed.status === 'started')
      throw new BelayError('wrong_state', `This seed has already been started, as ${filed.campaign}.`);
    const request = { repo, mode: receivers[filed.seed.kind], goal: renderSeed(filed.seed).trim() };
    const campaign = await launchRunner(request, { until: 'started', env: host.storedKeys() });
    saveSeed(repo, { ...filed, status: 'started', campaign });
    return { id: campaign };
  },
};
