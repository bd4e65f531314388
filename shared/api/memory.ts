import { z } from 'zod';
import type { Seed } from '../schemas/handoff.ts';
import { cardStatuses, type KnowledgeCard, type Source } from '../schemas/knowledge.ts';
import { limits } from '../limits.ts';
import { byRepo, takes } from './method.ts';

export interface KnowledgeBase {
  folder: string;
  place: 'belay' | 'repository' | 'elsewhere';
  /** Newest first. */
  cards: KnowledgeCard[];
  /** Files that are meant as cards and cannot be read, and whatever could not be written. */
  problems: string[];
}

export interface FiledSeed {
  id: string;
  seed: Seed;
  status: 'waiting' | 'started' | 'dismissed';
  source: Source;
  filed_at: string;
  /** The campaign that proposed it. */
  from: string | null;
  /** The campaign that was started from it. */
  campaign: string | null;
}

export interface Inbox {
  /** Newest first. */
  seeds: FiledSeed[];
  problems: string[];
}

/** `version` is that of the card as the person saw it. */
const byCard = byRepo.extend({ file: z.string().regex(/^[^/\\\0]+\.md$/i), version: z.string() });
const bySeed = byRepo.extend({ id: z.string().regex(/^[\da-f]{12}$/) });

const wordingSchema = z.object({
  title: z.string().trim().min(1).max(limits.cardTitleChars),
  body: z.string().max(limits.cardBytes),
  tags: z.array(z.string().trim().min(1)),
});

export const memoryMethods = {
  cards: takes(byRepo).gives<KnowledgeBase>(),
  addCard: takes(byRepo.extend({ wording: wordingSchema })).gives<KnowledgeCard>(),
  editCard: takes(byCard.extend({ wording: wordingSchema })).gives<KnowledgeCard>(),
  setCardStatus: takes(byCard.extend({ status: z.enum(cardStatuses) })).gives<KnowledgeCard>(),
  /** A path may be relative to the repository. Null is Belay's own folder. */
  moveFolder: takes(byRepo.extend({ to: z.string().trim().min(1).nullable() })).gives<void>(),
  seeds: takes(byRepo).gives<Inbox>(),
  setSeedStatus: takes(bySeed.extend({ status: z.enum(['waiting', 'dismissed']) })).gives<void>(),
  /** Gives the new campaign's id. */
  startSeed: takes(bySeed).gives<{ id: string }>(),
};
