import { useWorkerPool } from '@pierre/diffs/react';
import { useCallback, useEffect, useMemo, useState } from 'react';
import type { ChangedFile } from '#shared/api/review.ts';
import { reportFailure } from '../state/shell.ts';
import { contentKey, loadContents, type Content } from './contents.ts';

export interface FileWindow {
  loaded: { file: ChangedFile; content: Content }[];
  earlier: number;
  later: number;
  showEarlier: () => void;
  showLater: () => void;
  /** Moves the window, if need be, so that it holds this file. */
  include: (index: number) => void;
  request: (file: ChangedFile) => void;
}

const batch = 10;

/** The run of files that the diff pane holds. It grows as the user scrolls, so a huge branch costs what is looked at. */
export function useFileWindow(id: string, files: ChangedFile[]): FileWindow {
  const [{ start, end }, setBounds] = useState({ start: 0, end: batch });
  const [contents, setContents] = useState(new Map<string, Content>());
  const highlighter = useWorkerPool();
  const add = useCallback(
    (more: Map<string, Content>): void => {
      setContents((before) => new Map([...before, ...more]));
      // Highlighting a file ahead of time saves drawing it twice. A failure costs only that, so it is ignored.
      for (const it of more.values())
        if (it.kind === 'diff' && it.diff.lang !== 'text')
          highlighter?.primeDiffHighlightCache(it.diff).catch(() => {});
    },
    [highlighter],
  );
  const wanted = useMemo(() => files.slice(start, end), [files, start, end]);
  useEffect(() => {
    const missing = wanted.filter((file) => !contents.has(contentKey(file))).slice(0, batch);
    if (missing.length > 0) reportFailure(loadContents(id, missing).then(add));
  }, [id, wanted, contents, add]);
  const loaded = useMemo(
    () =>
      wanted.flatMap((file) => {
        const content = contents.get(contentKey(file));
        return content ? { file, content } : [];
      }),
    [wanted, contents],
  );
  const later = Math.max(0, files.length - end);
  return {
    loaded,
    earlier: start,
    later,
    showEarlier: () => setBounds({ start: Math.max(0, start - batch), end }),
    showLater: () => later > 0 && loaded.length === wanted.length && setBounds({ start, end: end + batch }),
    include(index) {
      if (index < start || index >= end + batch) setBounds({ start: index < batch ? 0 : index, end: index + batch });
      else if (index >= end - 2) setBounds({ start, end: index + batch });
    },
    request: (file) => reportFailure(loadContents(id, [file], true).then(add)),
  };
}
