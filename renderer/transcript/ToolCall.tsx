import { FilePen, FileText, Globe, Search, SquareTerminal, Wrench, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ToolEvent } from '#shared/schemas/transcript.ts';
import { Disclosure } from '../ui/Disclosure.tsx';
import { RowIcon, ToneMark } from '../ui/marks.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { Output } from '../ui/Output.tsx';

const EditDiff = onDemand(() => import('./EditDiff.tsx'));

const kinds: Record<string, [LucideIcon, string]> = {
  read: [FileText, 'Read'],
  edit: [FilePen, 'Edit'],
  execute: [SquareTerminal, 'Run'],
  search: [Search, 'Search'],
  fetch: [Globe, 'Fetch'],
};

/** What a call acts on. OpenCode gives paths in full, with or without the leading slash. */
export function toolSubject({ command, diffs, title = '' }: ToolEvent, root: string): string {
  return command ?? (diffs?.[0]?.path ?? title).replace(`${root}/`, '').replace(`${root.slice(1)}/`, '');
}

export function ToolDiffs({ tool }: { tool: ToolEvent }): ReactNode {
  return tool.diffs?.map((diff, index) => <EditDiff key={index} {...diff} />);
}

export function ToolCall({
  tool,
  root,
  live,
  showEdits,
}: {
  tool: ToolEvent;
  root: string;
  live: boolean;
  showEdits?: boolean;
}): ReactNode {
  const [Icon, verb] = kinds[tool.tool ?? ''] ?? [Wrench, 'Tool'];
  const summary = (
    <>
      <RowIcon icon={Icon} />
      <span className="shrink-0 text-soft">{verb}</span>
      <code className="truncate leading-5">{toolSubject(tool, root)}</code>
      {tool.status === 'failed' ? (
        <ToneMark tone="bad" />
      ) : (
        live && tool.status !== 'completed' && <ToneMark tone="working" />
      )}
    </>
  );
  const isPrinting = live && tool.status === 'in_progress' && !!tool.output;
  return (
    <Disclosure summary={summary} startOpen={isPrinting || (showEdits && tool.status === 'completed' && !!tool.diffs)}>
      {tool.command && <pre className="wrap-anywhere whitespace-pre-wrap">$ {tool.command}</pre>}
      {tool.diffs && tool.status !== 'failed' ? (
        <ToolDiffs tool={tool} />
      ) : (
        <Output label="The tool’s output" text={tool.output ?? 'No output.'} />
      )}
    </Disclosure>
  );
}
