import { MultiFileDiff } from '@pierre/diffs/react';
import { useMemo, type ReactNode } from 'react';
import { diffLook } from '../diff/diff-look.ts';
import { nameControls } from '../diff/name-controls.ts';

const options = {
  ...diffLook,
  diffStyle: 'unified',
  disableFileHeader: true,
  overflow: 'wrap',
  onPostRender: nameControls,
} as const;

export default function EditDiff({ path, before, after }: { path: string; before: string; after: string }): ReactNode {
  // An edit is often a fragment of a line, and a note about its missing newline would mislead.
  const [oldFile, newFile] = useMemo(
    () => [before, after].map((text) => ({ name: path, contents: text && text.replace(/\n?$/, '\n') })),
    [path, before, after],
  );
  return (
    <div
      role="group"
      aria-label={`Changes to ${path}`}
      tabIndex={0}
      className="max-h-72 overflow-y-auto rounded-md border"
    >
      {oldFile && newFile && <MultiFileDiff oldFile={oldFile} newFile={newFile} options={options} />}
    </div>
  );
}
