export interface Block {
  kind: 'lesson' | 'seed';
  text: string;
}

/** The `lesson` and `seed` blocks of an agent's message, and the message without them. One left open is not a block. */
export function splitBlocks(message: string): { blocks: Block[]; rest: string } {
  const blocks: Block[] = [];
  let rest = '';
  let taken = 0;
  let open: { kind: Block['kind']; ticks: number; from: number; textFrom: number; depth: number } | null = null;
  for (const { 0: line, 1: ticks = '', 2: label = '', index } of message.matchAll(/^[ \t]*(`{3,})([^`\r\n]*)$/gm)) {
    const kind = label.trim().toLowerCase();
    const end = index + line.length;
    if (kind === 'lesson' || kind === 'seed')
      open = { kind, ticks: ticks.length, from: index, textFrom: end, depth: 1 };
    if (!open || open.from === index || ticks.length < open.ticks) continue;
    // Models quote code inside a block without lengthening its fence.
    open.depth += kind === '' ? -1 : 1;
    if (open.depth > 0) continue;
    blocks.push({ kind: open.kind, text: message.slice(open.textFrom, index).replaceAll('\r\n', '\n').trim() });
    rest += message.slice(taken, open.from);
    taken = end;
    open = null;
  }
  return { blocks, rest: rest + message.slice(taken) };
}

/** The message without its lesson and seed blocks, so that their text cannot be mistaken for the agent's reply. */
export const withoutBlocks = (message: string): string => splitBlocks(message).rest;
