import type { CodeViewItem, DiffLineAnnotation, FileDiffMetadata, SelectedLineRange } from '@pierre/diffs';
import type { ChangedFile, Comment } from '#shared/api/review.ts';
import { limits } from '#shared/limits.ts';
import type { Draft } from './Annotations.tsx';
import { contentKey, type Content } from './contents.ts';
import type { LineMark } from './line-marks.ts';

export type Annotation =
  | { kind: 'mark'; mark: LineMark }
  | { kind: 'comment'; comment: Comment }
  | { kind: 'draft'; draft: Draft }
  | (Content & { kind: 'image' });
export type Item = CodeViewItem<Annotation>;

let nextVersion = 0;
const built = new WeakMap<Content, { key: string; item: Item }>();

/** The viewer's item for a file. It is the same object for as long as nothing about it changes, so it is not laid out again. */
export function itemFor(
  file: ChangedFile,
  content: Content,
  viewed: boolean,
  remarks: (Comment | Draft)[],
  marks: LineMark[],
): Item {
  const key = `${viewed} ${remarks.map((remark) => `${remark.id}${'text' in remark}`).join()} ${JSON.stringify(marks)}`;
  const known = built.get(content);
  if (known?.key === key) return known.item;
  const common = { id: contentKey(file), version: nextVersion++, collapsed: viewed || content.kind === 'note' };
  const annotations = remarks.map((remark): DiffLineAnnotation<Annotation> => {
    const place = { side: remark.side, lineNumber: remark.end };
    return 'text' in remark
      ? { ...place, metadata: { kind: 'comment', comment: remark } }
      : { ...place, metadata: { kind: 'draft', draft: remark } };
  });
  // A caught mutant's button hangs on the line above it, so mutants come before any note on the same line.
  const marked = marks
    .toSorted((a, b) => Number('doubt' in a) - Number('doubt' in b))
    .map((mark): DiffLineAnnotation<Annotation> => ({
      side: 'additions',
      lineNumber: mark.place.line ?? 0,
      metadata: { kind: 'mark', mark },
    }));
  const item: Item =
    content.kind === 'diff'
      ? { ...common, type: 'diff', fileDiff: content.diff, annotations: [...marked, ...annotations] }
      : {
          ...common,
          type: 'file',
          file: { name: file.path, contents: '', lang: 'text' },
          annotations: content.kind === 'image' ? [{ lineNumber: 0, metadata: content }] : [],
        };
  built.set(content, { key, item });
  return item;
}

export function draftFor(path: string, diff: FileDiffMetadata, range: SelectedLineRange): Draft {
  const side = range.endSide ?? range.side ?? 'additions';
  // A selection that crosses from one side to the other has line numbers of both files.
  const other = (range.side ?? side) === side ? range.start : range.end;
  const [start, end] = [Math.min(other, range.end), Math.max(other, range.end)];
  const code = (side === 'additions' ? diff.additionLines : diff.deletionLines)
    .slice(start - 1, end)
    .join('')
    .trimEnd();
  return { id: crypto.randomUUID(), path, side, start, end, code: code.slice(0, limits.hintChars) };
}

/** Where a comment goes when it is asked for from the keyboard, with no line selected. */
export function firstChange({ hunks: [hunk], type }: FileDiffMetadata): SelectedLineRange {
  const [opening] = hunk?.hunkContent ?? [];
  const line = (hunk?.additionStart ?? 1) + (opening?.type === 'context' ? opening.lines : 0);
  return type === 'deleted' ? { start: 1, end: 1, side: 'deletions' } : { start: line, end: line, side: 'additions' };
}
