import type { ReactNode } from 'react';
import { AutoScroll } from './AutoScroll.tsx';

export function Output({ text, label }: { text: string; label: string }): ReactNode {
  return (
    <AutoScroll label={label} className="max-h-64 rounded-md border bg-side">
      <pre className="p-2.5 wrap-anywhere whitespace-pre-wrap">{text.trimEnd()}</pre>
    </AutoScroll>
  );
}
