import { useState, type ReactNode } from 'react';
import useSWRImmutable from 'swr/immutable';
import type { Artifact, KeptArtifacts } from '#shared/schemas/artifact.ts';
import { formatBytes, plural } from '#shared/text.ts';
import { api } from '../api/client.ts';

interface Props {
  id: string;
  artifact: Artifact;
}

function useArtifact({ id, artifact: { file } }: Props): {
  data?: { path: string; picture: string | null };
  error?: Error;
} {
  return useSWRImmutable(['artifact', id, file], () => api.campaigns.artifact({ id, file }));
}

function Screenshot(props: Props): ReactNode {
  const { data, error } = useArtifact(props);
  const [large, setLarge] = useState(false);
  const { name } = props.artifact;
  return (
    <figure className={large ? 'w-full' : 'w-52'}>
      <button
        type="button"
        aria-pressed={large}
        title={large ? 'Make smaller' : 'Enlarge'}
        onClick={() => setLarge(!large)}
        className={`card block w-full overflow-hidden ${large ? 'cursor-zoom-out' : 'h-30 cursor-zoom-in'}`}
      >
        {data?.picture ? (
          <img
            src={data.picture}
            alt={`Screenshot ${name}`}
            className={large ? 'mx-auto' : 'size-full object-cover object-top'}
          />
        ) : (
          <span className="p-2 text-xs wrap-anywhere text-soft">{error?.message ?? 'Loading…'}</span>
        )}
      </button>
      <figcaption className="pt-1 text-xs wrap-anywhere text-soft">{name.replace(/^test-results\//, '')}</figcaption>
    </figure>
  );
}

function Trace(props: Props): ReactNode {
  const { data, error } = useArtifact(props);
  const { name, bytes } = props.artifact;
  return (
    <p className="text-xs wrap-anywhere text-soft">
      The trace {name} ({formatBytes(bytes)}){error ? `: ${error.message}` : ' opens with:'}
      {data && (
        <code className="block select-all">npx playwright show-trace '{data.path.replaceAll("'", "'\\''")}'</code>
      )}
    </p>
  );
}

/** What a run of the tests left to look at. */
export function Artifacts({ id, artifacts: { kept, left_out } }: { id: string; artifacts: KeptArtifacts }): ReactNode {
  const ofKind = (wanted: Artifact['kind']): Artifact[] => kept.filter(({ kind }) => kind === wanted);
  return (
    <div className="space-y-2">
      <div className="flex flex-wrap gap-3 empty:hidden">
        {ofKind('screenshot').map((artifact) => (
          <Screenshot key={artifact.name} id={id} artifact={artifact} />
        ))}
      </div>
      {ofKind('trace').map((artifact) => (
        <Trace key={artifact.name} id={id} artifact={artifact} />
      ))}
      {left_out > 0 && (
        <p className="text-xs text-soft">
          {plural(left_out, 'file')} not kept: past the limit, or a trace that could hold one of your secrets.
        </p>
      )}
    </div>
  );
}
