import { constants, copyFileSync, lstatSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { editProject } from '#main/system/settings/edit.ts';
import { BelayError, messageOf } from '#shared/errors.ts';
import { listSome } from '#shared/text.ts';
import { readCards } from './cards.ts';
import { writeCatalog } from './catalog.ts';
import { knowledgeFolder, pathInRepository, resolveFolder } from './folder.ts';

/** Copies the cards, changes the setting, and only then removes the originals. Other notes stay where they are. */
export function moveFolder(repo: string, wanted: string | null): void {
  const from = knowledgeFolder(repo);
  const to = resolveFolder(repo, wanted);
  const { cards, unreadable } = readCards(from);
  const files = to === from ? [] : [...cards, ...unreadable].map(({ file }) => file);
  const inRepository = pathInRepository(repo, to);
  if (inRepository?.split('/')[0] === '.git')
    throw new BelayError('usage', `${to} is inside git’s own folder. Choose another.`);
  makeFolder(to);
  const present = new Set(files.filter((file) => lstatSync(join(to, file), { throwIfNoEntry: false })));
  const clashes = [...present].filter((file) => !isCopy(join(from, file), join(to, file)));
  if (clashes.length > 0) {
    throw new BelayError(
      'would_overwrite',
      `${to} already has a different ${listSome(clashes)}. Rename one of the two, or choose another folder. Nothing has been moved.`,
    );
  }
  for (const file of files)
    if (!present.has(file)) copyFileSync(join(from, file), join(to, file), constants.COPYFILE_EXCL);
  editProject(repo, ({ knowledge: _, ...entry }) =>
    wanted === null ? entry : { ...entry, knowledge: inRepository || (wanted.startsWith('~') ? wanted : to) },
  );
  for (const file of files) rmSync(join(from, file));
  if (to !== from) writeCatalog(from, []);
}

function makeFolder(path: string): void {
  try {
    mkdirSync(path, { recursive: true });
  } catch (error) {
    throw new BelayError('usage', `${path} cannot be used as a folder (${messageOf(error)}). Choose another.`);
  }
}

function isCopy(original: string, other: string): boolean {
  const stats = lstatSync(other);
  return stats.isFile() && stats.size === statSync(original).size && readFileSync(original).equals(readFileSync(other));
}
