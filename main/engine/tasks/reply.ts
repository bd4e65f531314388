import { replySchema, type Reply } from '#shared/tasks/rows.ts';
import { replyBlock } from '../director/reply-block.ts';

export type ParsedReply = { reply: Reply } | { problem: string };

const keys = Object.keys(replySchema.shape);
const standAlone = ['no_change', 'blocked'];

export function parseReply(message: string): ParsedReply {
  const block = replyBlock(message, keys);
  if ('problem' in block) return block;
  const { json = {} } = block;
  const { data: reply } = replySchema.safeParse(json);
  if (!reply)
    return { problem: `its block must be an object whose keys are among ${keys.join(', ')}, each with some text` };
  const used = Object.keys(reply);
  const clash = used.length > 1 && (used.some((key) => standAlone.includes(key)) || (reply.through && reply.no_red));
  return clash ? { problem: `${used.join(' and ')} cannot be combined` } : { reply };
}
