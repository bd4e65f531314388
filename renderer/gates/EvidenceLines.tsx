import type { ReactNode } from 'react';
import type { Place } from '#shared/api/review.ts';
import { placeWords, type EvidenceLine } from '#shared/wording/evidence.ts';
import { ToneMark } from '../ui/marks.tsx';
import { Sentence } from '../ui/states.tsx';

export type RenderPlace = (place: Place) => ReactNode;

const plainPlace: RenderPlace = (place) => <code>{placeWords(place, undefined)}</code>;

export function EvidenceLines({
  lines,
  renderPlace = plainPlace,
}: {
  lines: EvidenceLine[];
  renderPlace?: RenderPlace;
}): ReactNode {
  if (lines.length === 0) return null;
  return (
    <ul className="space-y-0.5">
      {lines.map(({ tone, text, nested, place }, index) => (
        <li key={index} className={`flex gap-2 ${nested ? 'pl-5.5' : ''}`}>
          <ToneMark tone={tone} />
          <span className="min-w-0 wrap-anywhere whitespace-pre-line">
            <span className="quotes-code">
              <Sentence text={text} />
            </span>{' '}
            {place && renderPlace(place)}
          </span>
        </li>
      ))}
    </ul>
  );
}
