import type { CodeViewLineSelection, SelectedLineRange } from '@pierre/diffs';
import { CodeView, type CodeViewHandle } from '@pierre/diffs/react';
import {
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useMemo,
  useRef,
  useState,
  type ReactNode,
  type Ref,
} from 'react';
import { tinykeys } from 'tinykeys';
import type { Anchor, ChangedFile } from '#shared/api/review.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { plural } from '#shared/text.ts';
import { Button } from '../ui/Button.tsx';
import { changesOf, fileAnchor, linesAnchor } from './anchors.ts';
import { CommentCard } from './CommentCard.tsx';
import { openComment, type Remark } from './comments.ts';
import { contentKey } from './contents.ts';
import { itemFor, type Annotation, type Item } from './diff-items.ts';
import { diffLook } from '../diff/diff-look.ts';
import { FileControls } from './FileControls.tsx';
import { ImagePair } from './ImagePair.tsx';
import type { LineMarks } from './line-marks.ts';
import { LineNote } from './LineNote.tsx';
import { nameControls } from '../diff/name-controls.ts';
import { isViewed, toggleViewed, type Notes } from './notes.ts';
import type { Range } from './store.ts';
import { useFileWindow } from './use-file-window.ts';

export interface DiffPaneHandle {
  showFile: (file: ChangedFile, line?: number, side?: Anchor['side']) => void;
  showNextMatch: () => void;
  focus: () => void;
}

/** Where to scroll to, once that file has been read. */
interface Target {
  key: string;
  line?: number;
  side?: Anchor['side'];
  /** Only scroll: the selection and the focus have been seen to. */
  quietly?: boolean;
}

interface Props {
  ref: Ref<DiffPaneHandle>;
  state: CampaignState;
  range: Range;
  files: ChangedFile[];
  notes: Notes;
  remarks: Remark[];
  marks: LineMarks['byPath'];
  style: 'split' | 'unified';
  wrap: boolean;
  /** Text to mark in the diffs. */
  search: string;
  /** Scrolls with the first file. */
  header: ReactNode;
  current: ChangedFile | undefined;
  onCurrent: (file: ChangedFile) => void;
  onShown: () => void;
}

const growWithinPx = 3000;
const textInputs = 'textarea, select, input:not([type=checkbox]), [role=dialog]';

export function DiffPane({
  ref,
  state,
  range,
  files,
  notes,
  remarks,
  marks,
  style,
  wrap,
  search,
  header,
  current,
  onCurrent,
  onShown,
}: Props): ReactNode {
  const viewer = useRef<CodeViewHandle<Annotation, undefined>>(null);
  const region = useRef<HTMLElement>(null);
  const view = useFileWindow(range.id, files);
  const [selection, setSelection] = useState<CodeViewLineSelection | null>(null);
  const [target, setTarget] = useState<Target | null>(null);
  const reached = useRef(target);
  const entries = useMemo(() => new Map(view.loaded.map((entry) => [contentKey(entry.file), entry])), [view.loaded]);
  const items = useMemo(
    () =>
      view.loaded.map(({ file, content }) =>
        itemFor(
          file,
          content,
          isViewed(notes, file),
          remarks.filter(({ here }) => here?.file.path === file.path),
          marks.get(file.path) ?? [],
        ),
      ),
    [view.loaded, notes, remarks, marks],
  );

  const focus = (): void => region.current?.focus({ preventScroll: true });
  const showFile = (file: ChangedFile | undefined, line?: number, side?: Anchor['side']): void => {
    if (!file) return;
    view.include(files.indexOf(file));
    setSelection(null);
    setTarget({ key: contentKey(file), line, side });
    if (line !== undefined && isViewed(notes, file)) toggleViewed(notes, file);
    onCurrent(file);
  };
  /** With no lines, or none to be seen, the comment is on the whole file. */
  const comment = (key: string, lines?: SelectedLineRange): Anchor | undefined => {
    const { file, content } = entries.get(key) ?? {};
    if (!file) return undefined;
    const anchor =
      lines && content?.kind === 'diff'
        ? linesAnchor(file, content.diff, lines, { ...range, split: style === 'split' })
        : fileAnchor(file, range);
    openComment(range.id, { ...anchor, id: crypto.randomUUID() });
    return anchor;
  };
  const commentInView = (key: string, lines?: SelectedLineRange): void => {
    const anchor = comment(key, lines);
    if (anchor) setTarget({ key, line: anchor.end, side: anchor.side, quietly: true });
  };
  const changesIn = (key: string): SelectedLineRange[] => {
    const content = entries.get(key)?.content;
    return content?.kind === 'diff' ? changesOf(content.diff) : [];
  };
  const selectChange = (file: ChangedFile, step: 1 | -1): void => {
    const key = contentKey(file);
    const changes = changesIn(key);
    const { start, side } = (selection?.id === key && selection.range) || {};
    const at = changes.findIndex((it) => it.start === start && it.side === side);
    const next = at === -1 ? changes[0] : changes[at + step];
    if (!next) return;
    if (isViewed(notes, file)) toggleViewed(notes, file);
    setSelection({ id: key, range: next });
    setTarget({ key, line: next.start, side: next.side, quietly: true });
  };
  const growIfNear = (): void => {
    const instance = viewer.current?.getInstance();
    if (instance && instance.getScrollHeight() - instance.getScrollTop() - instance.getHeight() < growWithinPx)
      view.showLater();
  };
  useImperativeHandle(ref, () => ({ showFile, showNextMatch: () => viewer.current?.navigateSearch('next'), focus }));

  const showLine = ({ key, side = 'additions', quietly }: Target, line: number): void => {
    if (!quietly) setSelection({ id: key, range: { start: line, end: line, side } });
    // The link that had the focus scrolls away, and the keys should go on working from here.
    if (!quietly) focus();
    // Only a file that has been drawn can unfold the unchanged lines that may hide this one.
    requestAnimationFrame(() => {
      const drawn = viewer.current
        ?.getInstance()
        ?.getRenderedItems()
        .find((item) => item.id === key);
      if (drawn?.type === 'diff') drawn.instance.revealLine(line, side);
      requestAnimationFrame(() =>
        viewer.current?.scrollTo({
          type: 'line',
          id: key,
          lineNumber: line,
          side,
          align: 'center',
          behavior: 'instant',
        }),
      );
    });
  };
  const afterLoad = useEffectEvent(() => {
    const entry = target && reached.current !== target && entries.get(target.key);
    if (entry && target.line && entry.content.kind === 'note' && entry.content.loadable) {
      view.request(entry.file);
    } else if (entry) {
      reached.current = target;
      const { key, line, side, quietly } = target;
      const { content } = entry;
      const lines =
        content.kind === 'diff' ? content.diff[side === 'deletions' ? 'deletionLines' : 'additionLines'] : [];
      if (!quietly || !line) viewer.current?.scrollTo({ type: 'item', id: key, align: 'start', behavior: 'instant' });
      // A model can name a line that the file does not have.
      if (line && line <= lines.length) showLine(target, line);
    }
    if (items.length > 0) onShown();
  });
  useEffect(() => afterLoad(), [target, items]);

  const hasItems = items.length > 0;
  useEffect(() => {
    if (!search || !hasItems) return;
    // The viewer takes the focus, and only once the files have been read, when the person may be typing elsewhere.
    const focused = document.activeElement;
    viewer.current?.openSearch({ mode: 'find', scope: 'all', query: search });
    if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  }, [search, hasItems]);

  const onKey = useEffectEvent((key: string) => {
    const file = current ?? files[0];
    if (key === 'j' || key === 'k') showFile(files[(current ? files.indexOf(current) : -1) + (key === 'j' ? 1 : -1)]);
    if (key === 'v' && file) toggleViewed(notes, file);
    if ((key === 'n' || key === 'p') && file) selectChange(file, key === 'n' ? 1 : -1);
    if (key === 'c' && selection) commentInView(selection.id, selection.range);
    else if (key === 'c' && file) commentInView(contentKey(file), changesIn(contentKey(file))[0]);
  });
  useEffect(() => {
    const press = (event: KeyboardEvent): void => {
      const [origin] = event.composedPath();
      if (origin instanceof Element && origin.closest(textInputs)) return;
      event.preventDefault();
      onKey(event.key);
    };
    return tinykeys(window, { j: press, k: press, n: press, p: press, v: press, c: press });
  }, []);

  // The viewer redraws everything when its options change, so its one callback goes through a ref.
  const latestComment = useRef(comment);
  useEffect(() => void (latestComment.current = comment));
  const options = useMemo(
    () => ({
      ...diffLook,
      diffStyle: style,
      overflow: wrap ? ('wrap' as const) : ('scroll' as const),
      stickyHeaders: true,
      // Turning pointer events off while scrolling would restyle every line on screen.
      pointerEventsOnScroll: true,
      onPostRender: nameControls,
      enableLineSelection: true,
      enableGutterUtility: true,
      layout: { paddingTop: 0, paddingBottom: 16, gap: 8 },
      onGutterUtilityClick: (lines: SelectedLineRange, { item }: { item: Item }) =>
        void latestComment.current(item.id, lines),
    }),
    [style, wrap],
  );

  const renderAnnotation = ({ metadata }: { metadata: Annotation }, _: unknown, item: Item): ReactNode => {
    if (metadata.kind === 'mark') return <LineNote mark={metadata.mark} />;
    if (metadata.kind === 'image') return <ImagePair path={entries.get(item.id)?.file.path ?? ''} {...metadata} />;
    const leave = (): void => {
      setSelection(null);
      focus();
    };
    return <CommentCard state={state} notes={notes} remark={metadata.remark} onLeave={leave} />;
  };

  return (
    <CodeView<Annotation>
      ref={viewer}
      containerRef={(element) => {
        region.current = element;
        for (const [name, value] of Object.entries({ tabindex: '0', role: 'region', 'aria-label': 'Changes' }))
          element?.setAttribute(name, value);
      }}
      className="min-h-0 min-w-0 flex-1 overflow-y-auto contain-strict"
      items={items}
      options={options}
      selectedLines={selection}
      onSelectedLinesChange={setSelection}
      onScroll={growIfNear}
      renderAnnotation={renderAnnotation}
      renderHeaderMetadata={(item) => {
        const entry = entries.get(item.id);
        return (
          entry && (
            <FileControls
              {...entry}
              notes={notes}
              onLoad={() => view.request(entry.file)}
              onComment={() => commentInView(item.id)}
            />
          )
        );
      }}
      renderCodeViewHeader={() =>
        view.earlier === 0 ? (
          header
        ) : (
          <More text={`${plural(view.earlier, 'earlier file')}`} onClick={view.showEarlier} />
        )
      }
      renderCodeViewFooter={() =>
        view.later > 0 && <More text={plural(view.later, 'more file')} onClick={view.showLater} />
      }
    />
  );
}

function More({ text, onClick }: { text: string; onClick: () => void }): ReactNode {
  return (
    <div className="p-3 text-center">
      <Button onClick={onClick}>{text}</Button>
    </div>
  );
}
