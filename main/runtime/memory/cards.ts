import { writeFileSync as writeAtomically } from 'atomically';
import { closeSync, lstatSync, mkdirSync, openSync, readdirSync, readSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isFolder } from '#main/system/files/folders.ts';
import { readUserText } from '#main/system/files/user-text.ts';
import { BelayError, messageOf } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import type { KnowledgeCard } from '#shared/schemas/knowledge.ts';
import { slug } from '#shared/text.ts';
import { changeCard, isMeantAsCard, parseCard, type CardChanges } from './card-file.ts';

export interface CardListing {
  /** Newest first. */
  cards: KnowledgeCard[];
  unreadable: { file: string; message: string }[];
}

const openingBytes = 8192;

export const readCardText = (path: string): string => readUserText(path, limits.cardBytes, 'bad_card');

function looksLikeCard(path: string): boolean {
  const fd = openSync(path, 'r');
  try {
    const opening = Buffer.alloc(openingBytes);
    // Without its zero bytes, a card saved as UTF-16 is recognised, and so refused by name instead of passed over.
    const text = opening.toString('utf8', 0, readSync(fd, opening)).replaceAll('\0', '');
    return isMeantAsCard(text);
  } finally {
    closeSync(fd);
  }
}

/** Subfolders and links are not followed: a link that came with a repository could lead anywhere. */
export function readCards(folder: string): CardListing {
  const listing: CardListing = { cards: [], unreadable: [] };
  for (const entry of isFolder(folder) ? readdirSync(folder, { withFileTypes: true }) : []) {
    if (!entry.isFile() || !/^[^.].*\.md$/i.test(entry.name)) continue;
    const path = join(folder, entry.name);
    try {
      if (looksLikeCard(path)) listing.cards.push(parseCard(path, readCardText(path)));
    } catch (error) {
      const message = error instanceof BelayError ? error.message : `${path}: ${messageOf(error)}`;
      listing.unreadable.push({ file: entry.name, message });
    }
  }
  listing.cards.sort((a, b) => (b.created ?? '').localeCompare(a.created ?? '') || a.title.localeCompare(b.title));
  return listing;
}

/** `identity` tells apart two cards with one title. */
export function cardFileName(title: string, identity: string): string {
  // Forty characters of any script fit a file system's limit on a name.
  return `${slug(title.toLowerCase().slice(0, 40))}-${identity.slice(0, 6)}.md`;
}

export function writeCard(path: string, text: string): KnowledgeCard {
  if (Buffer.byteLength(text) > limits.cardBytes)
    throw new BelayError('bad_card', `A card holds ${limits.cardBytes / 1024} KB at most. Shorten or split it.`);
  const card = parseCard(path, text);
  mkdirSync(dirname(path), { recursive: true });
  writeAtomically(path, text);
  return card;
}

/** Refused unless the file still holds the `version` that the person read, so nothing is promoted unread. */
export function updateCard(
  path: string,
  version: string,
  changes: (card: KnowledgeCard) => CardChanges,
): KnowledgeCard {
  const text = lstatSync(path, { throwIfNoEntry: false })?.isFile() ? readCardText(path) : null;
  const card = text === null ? null : parseCard(path, text);
  if (text === null || card?.version !== version) {
    throw new BelayError(
      'wrong_state',
      `${basename(path)} has been changed or removed since you opened it, and was left as it is. Read it again first.`,
    );
  }
  // `kind` is written out, since a card that had only `status: promoted` would otherwise stop being one.
  return writeCard(path, changeCard(path, text, { kind: card.kind, ...changes(card) }));
}
