import type { CodeViewItem, DiffLineAnnotation, LineAnnotation } from '@pierre/diffs';
import type { ChangedFile } from '#shared/api/review.ts';
import type { Remark } from './comments.ts';
import { contentKey, type Content } from './contents.ts';
import type { LineMark } from './line-marks.ts';

export type Annotation =
  { kind: 'mark'; mark: LineMark } | { kind: 'comment'; remark: Remark } | (Content & { kind: 'image' });
export type Item = CodeViewItem<Annotation>;

let nextVersion = 0;
const built = new WeakMap<Content, { key: string; item: Item }>();

/** The viewer's item for a file. It is the same object for as long as nothing about it changes, so it is not laid out again. */
export function itemFor(
  file: ChangedFile,
  content: Content,
  viewed: boolean,
  remarks: Remark[],
  marks: LineMark[],
): Item {
  const key = JSON.stringify([viewed, remarks, marks]);
  const known = built.get(content);
  if (known?.key === key) return known.item;
  const hasForm = remarks.some(({ comment }) => !('text' in comment));
  const collapsed = (viewed && !hasForm) || (content.kind === 'note' && remarks.length === 0);
  const common = { id: contentKey(file), version: nextVersion++, collapsed };
  const annotations = remarks.map((remark): DiffLineAnnotation<Annotation> => {
    const { side, end } = remark.here?.anchor ?? remark.comment;
    return { side, lineNumber: end, metadata: { kind: 'comment', remark } };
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
          annotations: [
            ...(content.kind === 'image' ? [content] : []),
            ...remarks.map((remark) => ({ kind: 'comment' as const, remark })),
          ].map((metadata) => ({ lineNumber: 0, metadata }) as LineAnnotation<Annotation>),
        };
  built.set(content, { key, item });
  return item;
}
