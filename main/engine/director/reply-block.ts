import { withoutBlocks } from '#main/runtime/memory/blocks.ts';

/**
 * The JSON that ends a turn: undefined if there is none. A `json` block that is only quoted along the way, such as a
 * manifest, is not one: it must come last, or mention one of `keys`.
 */
export function replyBlock(message: string, keys: readonly string[]): { json: unknown } | { problem: string } {
  const mentionsKey = new RegExp(`["']?(${keys.join('|')})["']?\\s*:`);
  const [block, ...others] = jsonBlocks(withoutBlocks(message)).filter(
    ({ body, last }) => last || mentionsKey.test(body),
  );
  if (others.length > 0) return { problem: 'it has more than one reply block' };
  try {
    return { json: block && JSON.parse(block.body) };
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
