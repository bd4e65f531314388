import { withoutBlocks } from '#main/runtime/memory/blocks.ts';
import { parseJson } from '#shared/text.ts';

/**
 * The JSON that ends a turn: undefined if there is none. A `json` block that is only quoted along the way, such as a
 * manifest, is not one: it must come last, or mention one of `keys`. With no block, the message may end in bare JSON.
 */
export function replyBlock(message: string, keys: readonly string[]): { json: unknown } | { problem: string } {
  const mentionsKey = new RegExp(`["']?(${keys.join('|')})["']?\\s*:`);
  const text = withoutBlocks(message);
  const [block, ...others] = jsonBlocks(text).filter(({ body, last }) => last || mentionsKey.test(body));
  if (others.length > 0) return { problem: 'it has more than one reply block' };
  try {
    return { json: block ? JSON.parse(block.body) : bareObject(text, keys) };
  } catch {
    return { problem: 'its block is not valid JSON' };
  }
}

function jsonBlocks(message: string): { body: string; last: boolean }[] {
  const blocks: { body: string; last: boolean }[] = [];
  const opening = /```json\b/gi;
  const closing = /```[ \t\r]*$/gm;
  while (opening.exec(message)) {
    closing.lastIndex = opening.lastIndex;
    const end = closing.exec(message)?.index ?? message.length;
    blocks.push({ body: message.slice(opening.lastIndex, end), last: end + 3 >= message.trimEnd().length });
    opening.lastIndex = end + 3;
  }
  return blocks;
}

/** An object that ends the message and begins with one of `keys`. It may be in backticks, or a fence with no language. */
function bareObject(message: string, keys: readonly string[]): unknown {
  const text = message.slice(0, message.lastIndexOf('}') + 1);
  if (!/^[\s`.]*$/.test(message.slice(text.length))) return undefined;
  const starts = [...text.matchAll(new RegExp(`\\{\\s*"(${keys.join('|')})"\\s*:`, 'g'))].slice(-20);
  return starts.map(({ index }) => parseJson(text.slice(index))).find((json) => json !== undefined);
}
