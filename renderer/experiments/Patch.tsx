import { parsePatchFiles } from '@pierre/diffs';
import { FileDiff } from '@pierre/diffs/react';
import { useMemo, type ReactNode } from 'react';
import useSWRImmutable from 'swr/immutable';
import { api } from '../api/client.ts';
import { diffLook } from '../diff/diff-look.ts';
import { nameControls } from '../diff/name-controls.ts';
import { Output } from '../ui/Output.tsx';
import { Alert } from '../ui/states.tsx';

const options = { ...diffLook, diffStyle: 'unified', overflow: 'wrap', onPostRender: nameControls } as const;
// Colouring happens on the window's own thread here.
const plainAbove = 40_000;

/** The patch that a gate logged, which outlives the workspace. */
export default function Patch({ id, log }: { id: string; log: string }): ReactNode {
  const { data, error } = useSWRImmutable<{ text: string; cut: boolean }, Error>(['patch', id, log], () =>
    api.campaigns.output({ id, name: log }),
  );
  const text = data?.text ?? '';
  const files = useMemo(
    () => (text.length > plainAbove ? null : parsePatchFiles(text).flatMap((patch) => patch.files)),
    [text],
  );
  if (error) return <Alert problem={error} />;
  if (!files) return <Output label="The change" text={data?.cut ? `[The start is in the log file.]\n${text}` : text} />;
  if (data && files.length === 0) return <p className="text-soft">No file changed.</p>;
  return files.map((file) => (
    <div
      key={file.name}
      role="group"
      aria-label={`Changes to ${file.name}`}
      className="overflow-hidden rounded-md border"
    >
      <FileDiff fileDiff={file} options={options} />
    </div>
  ));
}
