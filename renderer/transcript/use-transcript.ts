import { useEffect, useEffectEvent, useState } from 'react';
import type { TranscriptPage } from '#shared/api/campaigns.ts';
import { coalesce, type TranscriptEvent } from '#shared/schemas/transcript.ts';
import { oneAtATime, onEvent } from '../api/client.ts';

export interface LiveTranscript {
  items: TranscriptEvent[];
  /** How many earlier items have been dropped. Added to an index, it gives a stable key. */
  dropped: number;
  cut: boolean;
}

const mostItems = 400;
/** Heavy output is read at most this often, which bounds the window's memory and keeps it responsive. */
const throttleMs = 400;

const sizeOf = (item: TranscriptEvent): number => (item.kind === 'tool' ? 200 : item.text.length);

function extend({ items, dropped, cut }: LiveTranscript, page: TranscriptPage, mostChars: number): LiveTranscript {
  const all = coalesce(items, page.events);
  let chars = 0;
  const drop = Math.max(
    all.length - mostItems,
    all.findLastIndex((item) => item.kind !== 'prompt' && (chars += sizeOf(item)) > mostChars),
    0,
  );
  return { items: all.slice(drop), dropped: dropped + drop, cut: cut || drop > 0 || page.skipped };
}

/** Follows the end of a transcript. Mount it under a key, one per transcript. */
export function useTranscript(
  id: string,
  read: (offset: number) => Promise<TranscriptPage>,
  mostChars: number,
): LiveTranscript {
  const [transcript, setTranscript] = useState<LiveTranscript>({ items: [], dropped: 0, cut: false });
  const readFrom = useEffectEvent(read);
  useEffect(() => {
    let offset = 0;
    const catchUp = oneAtATime(async () => {
      const page = await readFrom(offset).catch(() => null);
      if (!page) return;
      offset = page.offset;
      setTranscript((before) => extend(before, page, mostChars));
      if (page.skipped) await new Promise((resolve) => setTimeout(resolve, throttleMs));
    });
    catchUp();
    return onEvent('activity', (event) => event.id === id && catchUp());
  }, [id, mostChars]);
  return transcript;
}
