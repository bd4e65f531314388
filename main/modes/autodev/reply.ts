import { replySchema, type Reply } from '#shared/autodev/rows.ts';
import { withoutBlocks } from '../../memory/blocks.ts';

export type ParsedReply = { reply: Reply } | { problem: string };

const keys = Object.keys(replySchema.shape);
const mentionsKey = new RegExp(`["']?(${keys.join('|')})["']?\\s*:`);
const standAlone = ['no_change', 'blocked'];

/** The reply that ends a turn. A `json` block that is only quoted along the way, such as a manifest, is not one. */
export function parseReply(message: string): ParsedReply {
  const blocks = jsonBlocks(withoutBlocks(message)).filter(({ body, last }) => last || mentionsKey.test(body));
  const [block, ...others] = blocks;
  if (!block) return { reply: {} };
  if (others.length > 0) return { problem: 'it has more than one reply block' };
  let json: unknown;
  try {
    json = JSON.parse(block.body);
  } catch {
    return { problem: 'its block is not valid JSON' };
  }
  const { data: reply } = replySchema.safeParse(json);
  if (!reply)
    return { problem: `its block must be an object whose keys are among ${keys.join(', ')}, each with some text` };
  const used = Object.keys(reply);
  const clash = used.length > 1 && (used.some((key) => standAlone.includes(key)) || (reply.through && reply.no_red));
  return clash ? { problem: `${used.join(' and ')} cannot be combined` } : { reply };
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
