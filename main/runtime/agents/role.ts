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

/** The instructions that an agent works under, such as the implementer's. */
export type Role = RoleFront & { body: string };

export function loadRole(name: string): Role {
  return composeRole(name, installed('packs')).role;
}

/**
 * A role that a pack dispatches also gets the core's rules for being dispatched, and what its mode holds the work to.
 * It never gets the spine, which would tell it to direct. `sources` are the files that it was made from.
 */
export function composeRole(name: string, packs: string): { role: Role; mode: string | undefined; sources: string[] } {
  const { front, body } = readRole(packs, name);
  const mode = modeNames.find((it) => loadPack(it, packs).phases.some(({ roles }) => roles?.includes(name)));
  if (!mode) return { role: { ...front, body }, mode, sources: [rolePath(name)] };
  const parts = [
    body,
    sectionOf(corePath, readCore(packs).body, 'When you are dispatched'),
    sectionOf(modePath(mode), readMode(packs, mode).body, 'What the work is held to'),
  ];
  return { role: { ...front, body: parts.join('\n\n') }, mode, sources: [rolePath(name), corePath, modePath(mode)] };
}
