import type { ReactNode } from 'react';

export function ImagePair({
  path,
  before,
  after,
}: {
  path: string;
  before: string | null;
  after: string | null;
}): ReactNode {
  return (
    <div className="flex gap-4 p-3 font-sans">
      {Object.entries({ Before: before, After: after }).map(
        ([label, source]) =>
          source && (
            <figure key={label} className="min-w-0">
              <figcaption className="heading pb-1">{label}</figcaption>
              <img
                src={source}
                alt={`${path}, ${label.toLowerCase()}`}
                className="h-40 max-w-full rounded border bg-side object-contain"
              />
            </figure>
          ),
      )}
    </div>
  );
}
