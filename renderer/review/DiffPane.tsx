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
import type { ChangedFile } from '#shared/api/review.ts';
import { plural } from '#shared/text.ts';
import { Button } from '../ui/Button.tsx';
import { CommentForm, ImagePair, SavedComment, type Draft } from './Annotations.tsx';
import { contentKey } from './contents.ts';
import { draftFor, firstChange, itemFor, type Annotation, type Item } from './diff-items.ts';
import { diffLook } from '../diff/diff-look.ts';
import { FileControls } from './FileControls.tsx';
import type { LineMarks } from './line-marks.ts';
import { LineNote } from './LineNote.tsx';
import { nameControls } from '../diff/name-controls.ts';
import { isViewed, toggleViewed, type Notes } from './store.ts';
import { useFileWindow } from './use-file-window.ts';

export interface DiffPaneHandle {
  showFile: (file: ChangedFile, line?: number) => void;
}

interface Props {
  ref: Ref<DiffPaneHandle>;
  id: string;
  files: ChangedFile[];
  notes: Notes;
  marks: LineMarks['byPath'];
  style: 'split' | 'unified';
  wrap: boolean;
  /** Text to mark in the diffs. */
  search: string;
  /** Scrolls with the first file. */
  header: ReactNode;
  current: ChangedFile | undefined;
  onCurrent: (file: ChangedFile) => void;
  onAsk: (draft: Draft) => void;
  onShown: () => void;
}

const growWithinPx = 3000;
const textInputs = 'textarea, select, input:not([type=checkbox]), [role=dialog]';

export function DiffPane({
  ref,
  id,
  files,
  notes,
  marks,
  style,
  wrap,
  search,
  header,
  current,
  onCurrent,
  onAsk,
  onShown,
}: Props): ReactNode {
  const viewer = useRef<CodeViewHandle<Annotation, undefined>>(null);
  const region = useRef<HTMLElement>(null);
  const view = useFileWindow(id, files);
  const [draft, setDraft] = useState<Draft | null>(null);
  const [selection, setSelection] = useState<CodeViewLineSelection | null>(null);
  const [target, setTarget] = useState<{ key: string; line?: number } | null>(null);
  const reached = useRef(target);
  const entries = useMemo(() => new Map(view.loaded.map((entry) => [contentKey(entry.file), entry])), [view.loaded]);
  const items = useMemo(() => {
    const remarks = [...notes.comments, ...(draft ? [draft] : [])];
    return view.loaded.map(({ file, content }) =>
      itemFor(
        file,
        content,
        isViewed(notes, file),
        remarks.filter(({ path }) => path === file.path),
        marks.get(file.path) ?? [],
      ),
    );
  }, [view.loaded, notes, draft, marks]);

  const showFile = (file: ChangedFile | undefined, line?: number): void => {
    if (!file) return;
    view.include(files.indexOf(file));
    setTarget({ key: contentKey(file), line });
    if (line !== undefined && isViewed(notes, file)) toggleViewed(notes, file);
    onCurrent(file);
  };
  const comment = (key: string, range?: SelectedLineRange): void => {
    const entry = entries.get(key);
    if (entry?.content.kind === 'diff')
      setDraft(draftFor(entry.file.path, entry.content.diff, range ?? firstChange(entry.content.diff)));
  };
  const closeDraft = (): void => {
    setDraft(null);
    setSelection(null);
  };
  const growIfNear = (): void => {
    const instance = viewer.current?.getInstance();
    if (instance && instance.getScrollHeight() - instance.getScrollTop() - instance.getHeight() < growWithinPx)
      view.showLater();
  };
  useImperativeHandle(ref, () => ({ showFile }));

  const showLine = (key: string, line: number): void => {
    setSelection({ id: key, range: { start: line, end: line, side: 'additions' } });
    // The link that had the focus scrolls away, and the keys should go on working from here.
    region.current?.focus({ preventScroll: true });
    // Only a file that has been drawn can unfold the unchanged lines that may hide this one.
    requestAnimationFrame(() => {
      const drawn = viewer.current
        ?.getInstance()
        ?.getRenderedItems()
        .find((item) => item.id === key);
      if (drawn?.type === 'diff') drawn.instance.revealLine(line, 'additions');
      requestAnimationFrame(() =>
        viewer.current?.scrollTo({
          type: 'line',
          id: key,
          lineNumber: line,
          side: 'additions',
          align: 'center',
          behavior: 'instant',
        }),
      );
    });
  };
  const afterLoad = useEffectEvent(() => {
    const entry = target && reached.current !== target && entries.get(target.key);
    if (entry && target.line !== undefined && entry.content.kind === 'note' && entry.content.loadable) {
      view.request(entry.file);
    } else if (entry) {
      reached.current = target;
      const { key, line } = target;
      viewer.current?.scrollTo({ type: 'item', id: key, align: 'start', behavior: 'instant' });
      // A model can name a line that the file does not have.
      if (line && entry.content.kind === 'diff' && line <= entry.content.diff.additionLines.length) showLine(key, line);
    }
    if (items.length > 0) onShown();
  });
  useEffect(() => afterLoad(), [target, items]);

  const hasItems = items.length > 0;
  useEffect(() => {
    if (search && hasItems) viewer.current?.openSearch({ mode: 'find', scope: 'all', query: search });
  }, [search, hasItems]);

  const onKey = useEffectEvent((key: string) => {
    const file = current ?? files[0];
    if (key === 'j' || key === 'k') showFile(files[(current ? files.indexOf(current) : -1) + (key === 'j' ? 1 : -1)]);
    if (key === 'v' && file) toggleViewed(notes, file);
    if (key === 'c' && file) comment(selection?.id ?? contentKey(file), selection?.range);
  });
  useEffect(() => {
    const press = (event: KeyboardEvent): void => {
      const [origin] = event.composedPath();
      if (origin instanceof Element && origin.closest(textInputs)) return;
      event.preventDefault();
      onKey(event.key);
    };
    return tinykeys(window, { j: press, k: press, v: press, c: press });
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
      onGutterUtilityClick: (range: SelectedLineRange, { item }: { item: Item }) =>
        latestComment.current(item.id, range),
    }),
    [style, wrap],
  );

  const renderAnnotation = ({ metadata }: { metadata: Annotation }, _: unknown, item: Item): ReactNode => {
    if (metadata.kind === 'mark') return <LineNote mark={metadata.mark} />;
    if (metadata.kind === 'image') return <ImagePair path={entries.get(item.id)?.file.path ?? ''} {...metadata} />;
    if (metadata.kind === 'comment') {
      return (
        <SavedComment
          comment={metadata.comment}
          onDelete={() => notes.change({ comments: notes.comments.filter((it) => it.id !== metadata.comment.id) })}
        />
      );
    }
    const save = (text: string): void => {
      notes.change({ comments: [...notes.comments, { ...metadata.draft, text }] });
      closeDraft();
    };
    return (
      <CommentForm draft={metadata.draft} onSave={save} onAsk={() => onAsk(metadata.draft)} onCancel={closeDraft} />
    );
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
        return entry && <FileControls {...entry} notes={notes} onLoad={() => view.request(entry.file)} />;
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
