import { installed } from '#main/system/platform/installation.ts';
import { loadPack } from '#main/system/protocol/gate-packs.ts';
import { sectionOf } from '#main/system/protocol/markdown.ts';
import {
  corePath,
  modeNames,
  modePath,
  readCore,
  readMode,
  readRole,
  rolePath,
  type RoleFront,
} from '#main/system/protocol/pages.ts';

/** A role's standing instructions. */
export type RoleCard = RoleFront & { body: string };

export function loadCard(role: string): RoleCard {
  return composeCard(role, installed('packs')).card;
}

/**
 * A role that a pack dispatches also gets the core's rules for being dispatched, and what its mode holds the work to.
 * It never gets the spine, which would tell it to direct. `sources` are the files that the card was made from.
 */
export function composeCard(
  role: string,
  packs: string,
): { card: RoleCard; mode: string | undefined; sources: string[] } {
  const { front, body } = readRole(packs, role);
  const mode = modeNames.find((name) => loadPack(name, packs).phases.some(({ roles }) => roles?.includes(role)));
  if (!mode) return { card: { ...front, body }, mode, sources: [rolePath(role)] };
  const parts = [
    body,
    sectionOf(corePath, readCore(packs).body, 'When you are dispatched'),
    sectionOf(modePath(mode), readMode(packs, mode).body, 'What the work is held to'),
  ];
  return { card: { ...front, body: parts.join('\n\n') }, mode, sources: [rolePath(role), corePath, modePath(mode)] };
}
