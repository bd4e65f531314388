import { Fragment, type ReactNode } from 'react';

export function Facts({ facts }: { facts: [term: string, value: ReactNode][] }): ReactNode {
  return (
    <dl className="card grid grid-cols-[6.5rem_1fr] gap-x-4 gap-y-1 px-3.5 py-3">
      {facts.map(([term, value]) => (
        <Fragment key={term}>
          <dt className="text-soft">{term}</dt>
          <dd className="truncate">{value ?? '…'}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
