import type { Seed } from './handoff.ts';

export const cardKinds = ['lesson', 'result'] as const;
export const cardStatuses = ['proposed', 'promoted', 'dismissed'] as const;
export type CardStatus = (typeof cardStatuses)[number];

/** Who stands behind a card or a seed. `ledger`: Belay derived it from commands that it ran. */
export const sources = ['agent', 'ledger', 'person'] as const;
export type Source = (typeof sources)[number];

export interface Result {
  metric: string;
  direction: 'lower' | 'higher';
  baseline: number;
  best: number;
  /** The confidence interval of `best - baseline`, in the metric's unit. Null when nothing was measured twice. */
  interval: [low: number, high: number] | null;
}

interface Finding {
  title: string;
  /** Markdown. */
  body: string;
  tags?: string[];
  /** The `seq` of each receipt that bears it out. */
  receipts: number[];
  /** For a result, the kept commits. */
  commits: string[];
}

export type CardDraft = Finding & ({ kind: 'lesson' } | { kind: 'result'; result: Result });

/**
 * What a mode derives from its ledger when a campaign ends. A card is known again by its words and figures, so they
 * must not depend on the time or on how often the campaign was resumed. A seed's evidence must be files on the branch.
 */
export interface Findings {
  cards: CardDraft[];
  seeds: Seed[];
}

export interface KnowledgeCard extends Required<Finding> {
  /** The file's name in the knowledge folder. */
  file: string;
  /** Changes with the file's contents. */
  version: string;
  kind: CardDraft['kind'];
  status: CardStatus;
  source: Source;
  /** A person has reworded it in the window. */
  edited: boolean;
  created: string | null;
  campaign: string | null;
  result: Result | null;
}

export function matchesSearch(card: KnowledgeCard, search: string): boolean {
  const { title, body, tags, campaign, result, commits } = card;
  const plain = (text: string): string => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
  const words = plain(search).split(/\s+/).filter(Boolean);
  if (words.length === 0) return true;
  const text = plain([title, body, ...tags, campaign, result?.metric, ...commits].join(' '));
  return words.every((word) => text.includes(word));
}

export type ResultCard = KnowledgeCard & { result: Result };

/** The promoted results, by metric, and newest first within one. */
export function catalogOf(cards: KnowledgeCard[]): ResultCard[] {
  return cards
    .filter((card): card is ResultCard => card.status === 'promoted' && card.result !== null)
    .toSorted(
      (a, b) => a.result.metric.localeCompare(b.result.metric) || (b.created ?? '').localeCompare(a.created ?? ''),
    );
}
