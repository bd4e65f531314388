import { Brain, Info } from 'lucide-react';
import type { ReactNode } from 'react';
import { Disclosure } from '../ui/Disclosure.tsx';
import { Markdown } from '../ui/Markdown.tsx';
import { ToolCall } from './ToolCall.tsx';
import type { LiveTranscript } from './use-transcript.ts';

interface Props {
  transcript: LiveTranscript;
  /** The folder that the agent works in. */
  root: string;
  live: boolean;
  showEdits?: boolean;
  plainAbove: number;
  renderPrompt: (text: string) => ReactNode;
}

export function TranscriptItems({
  transcript: { items, dropped, cut },
  root,
  live,
  showEdits,
  plainAbove,
  renderPrompt,
}: Props): ReactNode {
  const turnStart = items.findLastIndex(({ kind }) => kind === 'prompt');
  return (
    <div className="space-y-2">
      {cut && <p className="text-center text-xs text-soft">Only the latest output is shown here.</p>}
      {items.map((item, index) => (
        <div key={dropped + index}>
          {item.kind === 'tool' && (
            <ToolCall tool={item} root={root} live={live && index > turnStart} showEdits={showEdits} />
          )}
          {item.kind === 'prompt' && renderPrompt(item.text)}
          {item.kind === 'message' && <Markdown text={item.text} plainAbove={plainAbove} />}
          {item.kind === 'thought' && (
            <Disclosure
              summary={
                <span className="flex items-center gap-2 text-soft">
                  <Brain aria-hidden size={14} /> Thinking
                </span>
              }
            >
              <p className="wrap-anywhere whitespace-pre-wrap text-soft">{item.text}</p>
            </Disclosure>
          )}
          {item.kind === 'notice' && (
            <p className="flex gap-2 wrap-anywhere whitespace-pre-wrap text-soft">
              <Info aria-hidden size={14} className="mt-0.75 shrink-0" /> {item.text}
            </p>
          )}
        </div>
      ))}
    </div>
  );
}
