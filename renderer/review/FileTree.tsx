import { useVirtualizer } from '@tanstack/react-virtual';
import { Check, ChevronRight, FileDiff, FileMinus, FilePlus, FileSymlink, TriangleAlert } from 'lucide-react';
import { useEffect, useEffectEvent, useMemo, useRef, useState, type ReactNode } from 'react';
import type { ChangedFile, ReviewNotes } from '#shared/api/review.ts';
import { riskWords } from '#shared/wording/review.ts';
import { isViewed } from './notes.ts';
import { treeRows, type TreeRow } from './tree-rows.ts';

const icons = { added: FilePlus, deleted: FileMinus, modified: FileDiff, renamed: FileSymlink };
const rowHeight = 26;
const rowLook =
  'flex size-full items-center gap-1.5 rounded-md pr-2 text-left hover:bg-hover aria-[current=true]:bg-hover';

interface Props {
  files: ChangedFile[];
  notes: ReviewNotes;
  current: ChangedFile | undefined;
  onChoose: (file: ChangedFile) => void;
}

export function FileTree({ files, notes, current, onChoose }: Props): ReactNode {
  const area = useRef<HTMLDivElement>(null);
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const rows = useMemo(() => treeRows(files, closed), [files, closed]);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => area.current,
    estimateSize: () => rowHeight,
    overscan: 8,
  });
  const showCurrent = useEffectEvent(() => {
    const index = rows.findIndex((row) => row.kind === 'file' && row.file === current);
    if (index !== -1) list.scrollToIndex(index);
  });
  // Scrolls to the current file only when that changes. Doing so as a folder is toggled would scroll away from it.
  useEffect(() => showCurrent(), [current, files]);

  const renderRow = (row: TreeRow): ReactNode => {
    if (row.kind === 'group') return <h2 className="heading px-2 pt-1.5">{row.label}</h2>;
    const indent = { paddingLeft: 8 + Math.min(row.depth, 8) * 10 };
    if (row.kind === 'folder') {
      const toggle = (): void =>
        setClosed(new Set(row.closed ? [...closed].filter((key) => key !== row.key) : [...closed, row.key]));
      return (
        <button
          type="button"
          aria-expanded={!row.closed}
          style={indent}
          className={`${rowLook} text-soft`}
          onClick={toggle}
        >
          <ChevronRight aria-hidden size={13} className={`shrink-0 ${row.closed ? '' : 'rotate-90'}`} />{' '}
          <span className="truncate">{row.label}</span>
        </button>
      );
    }
    const { file } = row;
    const Icon = file.risks.length > 0 ? TriangleAlert : icons[file.status];
    const description = [file.path, file.status, ...file.risks.map((risk) => riskWords[risk])].join(', ');
    return (
      <button
        type="button"
        aria-label={description}
        title={description}
        aria-current={file === current}
        style={indent}
        className={rowLook}
        onClick={() => onChoose(file)}
      >
        <Icon aria-hidden size={13} className={`shrink-0 ${file.risks.length > 0 ? 'text-warn' : 'text-soft'}`} />
        <span className={`flex-1 truncate ${isViewed(notes, file) ? 'text-soft' : ''}`}>{row.label}</span>
        {isViewed(notes, file) && <Check aria-hidden size={13} className="shrink-0 text-soft" />}
      </button>
    );
  };

  return (
    <div ref={area} role="navigation" aria-label="Changed files" className="min-h-0 flex-1 overflow-y-auto px-2">
      {rows.length === 0 && <p className="p-2 text-soft">No file matches.</p>}
      <div className="relative" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => (
          <div key={index} className="absolute inset-x-0" style={{ top: start, height: rowHeight }}>
            {rows[index] && renderRow(rows[index])}
          </div>
        ))}
      </div>
    </div>
  );
}
