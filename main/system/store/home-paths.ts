import { joinAdvice, byDoor, type Advice } from '#shared/advice.ts';
import { escapeRegExp } from '#shared/text.ts';
import { belayHome } from './home.ts';

/** In the panel, a file in Belay's home goes by a short name, and a button shows where it is. */
export function withShortPaths({ message, panel = message, button }: Advice): Advice {
  const inHome = new RegExp(`(${escapeRegExp(belayHome())}(?:[\\\\/][\\p{L}\\p{N}_.-]*[\\p{L}\\p{N}_])+)`, 'u');
  const short = joinAdvice(panel.split(inHome).map((part, index) => (index % 2 ? shortPath(part) : part)));
  const words = short.panel ?? short.message;
  const first = button ?? short.button;
  return { message, ...(words !== message && { panel: words }), ...(first && { button: first }) };
}

function shortPath(path: string): Advice {
  const name = path
    .slice(belayHome().length + 1)
    .replaceAll('\\', '/')
    .replace(/^projects\/[^/]+\/(campaigns\/)?/, '');
  // The panel has an editor of its own for this one.
  return name.endsWith('/draft-plan.md') ? byDoor(path, 'The draft') : byDoor(path, name, { to: 'file', path });
}
