import { renderPrompt } from '#main/system/protocol/prompts.ts';
import { limits } from '#shared/limits.ts';
import { listSome, plural } from '#shared/text.ts';
import { chooseCards, readOrNothing } from './briefing.ts';
import { readCards } from './cards.ts';
import { knowledgeFolder } from './folder.ts';

/** One budget for a whole conversation. A card promoted along the way goes with the next message, if it still fits. */
export class ConversationBriefing {
  readonly #given = new Set<string>();
  #budget: number = limits.briefingChars;

  /** `notice` tells the user what the agent was told. Null when there is nothing new. */
  next(repo: string, message: string): { text: string; notice: string } | null {
    const unseen = readOrNothing(() => readCards(knowledgeFolder(repo)).cards).filter(
      ({ version }) => !this.#given.has(version),
    );
    const knowledge = chooseCards(unseen, { focus: message }, this.#budget);
    if (knowledge.cards.length === 0) return null;
    for (const { card, text } of knowledge.cards) {
      this.#given.add(card.version);
      this.#budget -= text.length;
    }
    const titles = knowledge.cards.map(({ card }) => card.title);
    return {
      text: renderPrompt('memory-cards', { knowledge }),
      notice: `Briefed with ${plural(titles.length, 'card')}: ${listSome(titles, 3)}`,
    };
  }
}
