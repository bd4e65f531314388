import { Argument, type Command } from 'commander';
import { printable } from '#main/system/platform/printable.ts';
import { BelayError } from '#shared/errors.ts';
import type { KnowledgeCard } from '#shared/schemas/knowledge.ts';
import { listSome } from '#shared/text.ts';
import { provenance, resultWords } from '#shared/wording/knowledge.ts';
import { helpGroups } from '../help-groups.ts';
import { api, print, repositoryOf, subcommand, type CommonOptions } from '../session.ts';
import { columns, narrate, paint } from '../terminal.ts';

type Card = KnowledgeCard & { id: string };
type Verb = 'show' | 'promote' | 'dismiss';

export function addCardsCommand(program: Command): void {
  subcommand(program, 'cards', 'list the knowledge cards, or show, promote or dismiss one')
    .helpGroup(helpGroups.memory)
    .addArgument(new Argument('[action]').choices(['show', 'promote', 'dismiss']))
    .argument('[id]', 'as the list gives it, or a start or an end of it that only one card has')
    .action(async (verb: Verb | undefined, wanted: string | undefined, options: CommonOptions) => {
      const repo = await repositoryOf(options);
      const base = await api.memory.cards({ repo });
      for (const text of base.problems) narrate({ tone: 'warning', text });
      const cards = base.cards.map(withId);
      if (!verb) return print(options, cards, listText);
      if (!wanted) throw new BelayError('usage', `Say which: \`belay cards ${verb} ID\`. \`belay cards\` lists them.`);
      const card = findCard(cards, wanted);
      if (verb === 'show') return print(options, card, cardText);
      const status = verb === 'promote' ? 'promoted' : 'dismissed';
      const changed = await api.memory.setCardStatus({ repo, file: card.file, version: card.version, status });
      print(options, withId(changed), cardText);
    });
}

function withId(card: KnowledgeCard): Card {
  return { id: card.file.replace(/\.md$/i, ''), ...card };
}

function findCard(cards: Card[], wanted: string): Card {
  const exact = cards.find(({ id, file }) => id === wanted || file === wanted);
  const part = wanted.toLowerCase();
  const near = cards.filter(({ id }) => id.toLowerCase().startsWith(part) || id.toLowerCase().endsWith(part));
  const found = exact ?? (near.length === 1 ? near[0] : undefined);
  if (found) return found;
  throw new BelayError(
    'bad_card',
    near.length === 0
      ? `There is no card "${wanted}". \`belay cards\` lists them.`
      : `Several cards match "${wanted}": ${listSome(near.map(({ id }) => id))}. Give more of the id.`,
  );
}

function listText(cards: Card[]): string {
  if (cards.length === 0) return 'No cards yet. A campaign proposes them when it ends.';
  const rows = cards.map((card) => [card.id, card.status, provenance(card), card.title]);
  const next = 'Read one with `belay cards show ID`. Only promoted cards are given to an agent.';
  return `${columns([['ID', 'STATUS', 'SOURCE', 'TITLE'], ...rows])}\n\n${next}`;
}

function cardText(card: Card): string {
  const { id, title, status, campaign, tags, result, body } = card;
  const facts = {
    Card: id,
    Status: status,
    Source: provenance(card),
    Campaign: campaign,
    Tags: tags.join(', '),
    ...(result && { Metric: resultWords(result).metric, Change: resultWords(result).change }),
  };
  const rows = Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return [paint('bold', title), columns(rows), printable(body.trim())].filter(Boolean).join('\n\n');
}
