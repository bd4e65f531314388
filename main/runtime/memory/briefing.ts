import MiniSearch from 'minisearch';
import { basename, join } from 'node:path';
import { findCampaign } from '#main/system/store/campaigns.ts';
import { readLedger } from '#main/system/store/ledger-reader.ts';
import { messageOf } from '#shared/errors.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import type { KnowledgeCard } from '#shared/schemas/knowledge.ts';
import { keepStart } from '#shared/text.ts';
import { provenance, resultWords } from '#shared/wording/knowledge.ts';
import { readCards } from './cards.ts';
import { knowledgeFolder, pathInRepository } from './folder.ts';

export interface Briefing {
  cards: { card: KnowledgeCard; text: string }[];
  /** Promoted cards that did not fit. */
  leftOut: number;
}

/** What the agent is about to do, and the work around that. */
export interface Topic {
  focus: string;
  background?: string;
}

const commonWords = new Set(
  'and are but can for from has have into its not that the then this was when will with you'.split(' '),
);
const mostTopicWords = 1000;

function wordsOf(text: string): string[] {
  const words =
    text
      .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
      .toLowerCase()
      .match(/[\p{L}\p{N}]{3,}/gu) ?? [];
  return words.filter((word) => !commonWords.has(word)).map((word) => word.replace(/(?<=..[^s])s$/, ''));
}

/** By BM25. Cards that score alike keep their order, which is newest first. */
function byRelevance(cards: KnowledgeCard[], { focus, background = '' }: Topic): KnowledgeCard[] {
  if (cards.length < 2) return cards;
  const index = new MiniSearch({ fields: ['title', 'body'], tokenize: wordsOf });
  index.addAll(
    cards.map(({ title, tags, result, body }, id) => ({
      id,
      title: [title, ...tags, result?.metric].join(' '),
      body: body.slice(0, limits.cardCharsInPrompt),
    })),
  );
  const scoresFor = (text: string): Map<number, number> => {
    const tokenize = (query: string): string[] => [...new Set(wordsOf(query))].slice(0, mostTopicWords);
    const hits = index.search(text, { tokenize, boost: { title: 3 } });
    // Scaled to the best hit, or a long background would outweigh the focus.
    return new Map(hits.map(({ id, score }) => [id, score / (hits[0]?.score ?? 1)]));
  };
  const [near, far] = [scoresFor(focus), scoresFor(background)];
  return cards
    .map((card, id) => ({ card, score: 3 * (near.get(id) ?? 0) + (far.get(id) ?? 0) }))
    .toSorted((a, b) => b.score - a.score)
    .map(({ card }) => card);
}

function cardText(card: KnowledgeCard): string {
  const words = card.result && resultWords(card.result);
  const figures =
    words && `${words.metric}: from ${words.baseline} to ${words.best}. Interval of the change: ${words.interval}.`;
  const text = [`${card.title} (${provenance(card).toLowerCase()})`, figures, card.body].filter(Boolean).join('\n');
  return `<card>\n${keepStart(text.replace(/<(?=\/?card>)/gi, '&lt;'), limits.cardCharsInPrompt)}\n</card>`;
}

/** The promoted cards that fit `budget` characters, most relevant first. */
export function chooseCards(cards: KnowledgeCard[], topic: Topic, budget: number = limits.briefingChars): Briefing {
  const promoted = cards.filter(({ status }) => status === 'promoted');
  const chosen: Briefing['cards'] = [];
  let left = budget;
  for (const card of byRelevance(promoted, topic)) {
    const text = cardText(card);
    if (text.length > left) continue;
    left -= text.length;
    chosen.push({ card, text });
  }
  return { cards: chosen, leftOut: promoted.length - chosen.length };
}

/** An unreadable knowledge folder gives no cards instead of failing the campaign. The window shows the error. */
export function readOrNothing(read: () => KnowledgeCard[]): KnowledgeCard[] {
  try {
    return read();
  } catch (error) {
    console.error(`The knowledge base could not be read, so no card was briefed: ${messageOf(error)}`);
    return [];
  }
}

/** From the user's own folder, less any card that this campaign's agent wrote: its branch may be checked out there. */
function cardsFor({ start: { repo, id } }: CampaignState): KnowledgeCard[] {
  const folder = knowledgeFolder(repo);
  const { cards } = readCards(folder);
  if (cards.length === 0 || pathInRepository(repo, folder) === null) return cards;
  const { rows } = readLedger(findCampaign(id).ledger);
  const touched = new Set(rows.flatMap((row) => (row.type === 'turn_ended' ? row.changed : [])));
  return cards.filter(({ file }) => !touched.has(pathInRepository(repo, join(folder, file)) ?? ''));
}

function textIn(value: unknown): string {
  if (typeof value === 'string') return value;
  return typeof value === 'object' && value !== null ? Object.values(value).map(textIn).join(' ') : '';
}

/** What `packs/prompts/memory.md` is filled with. A view's `task` and `goal` count most towards relevance. */
export function memoryView(state: CampaignState, view: Record<string, unknown>): Record<string, unknown> {
  const { repo, pack } = state.start;
  const topic = { focus: textIn([view.task, view.goal]), background: textIn(view) };
  return {
    knowledge: chooseCards(
      readOrNothing(() => cardsFor(state)),
      topic,
    ),
    handoffs: Object.fromEntries(pack.handoffs.map(({ kind }) => [kind, true])),
    repositoryName: JSON.stringify(basename(repo)),
  };
}
