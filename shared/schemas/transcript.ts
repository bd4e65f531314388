/** One line of `transcript.jsonl`. A later `tool` event with the same id updates the earlier one. */
export type TranscriptEvent = { kind: 'prompt' | 'message' | 'thought' | 'notice'; text: string } | ToolEvent;

export interface ToolEvent {
  kind: 'tool';
  id: string;
  title?: string;
  tool?: string;
  status?: string;
  command?: string;
  output?: string;
  diffs?: { path: string; before: string; after: string }[];
}

/** Joins streamed chunks and tool updates into what a reader sees. It keeps the newest `most` items. */
export function coalesce(
  earlier: readonly TranscriptEvent[],
  events: readonly TranscriptEvent[],
  most = Infinity,
): TranscriptEvent[] {
  const items = [...earlier];
  for (const event of events) {
    const last = items.at(-1);
    if (event.kind === 'tool') {
      const index = items.findLastIndex(
        (item) => item.kind === 'prompt' || (item.kind === 'tool' && item.id === event.id),
      );
      const known = items[index];
      if (known?.kind === 'tool') items[index] = { ...known, ...event };
      else items.push(event);
    } else if (last?.kind === event.kind && isStreamed(event) && last.text.length < longestItem) {
      items[items.length - 1] = { kind: event.kind, text: last.text + event.text };
    } else {
      items.push(event);
    }
  }
  return items.slice(-most);
}

const longestItem = 16_000;

function isStreamed(event: TranscriptEvent): boolean {
  return event.kind === 'message' || event.kind === 'thought';
}
