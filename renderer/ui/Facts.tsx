import { Fragment, type ReactNode } from 'react';

/** Terms with no value are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="card grid gap-x-6 gap-y-1.5 md:grid-cols-[minmax(6rem,auto)_1fr] px-3.5 py-3">
      {Object.entries(facts)
        .filter(([, value]) => Boolean(value))
        .map(([term, value]) => (
          <Fragment key={term}>
            <dt className="text-soft">{term}</dt>
            <dd className="min-w-0 wrap-anywhere">{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}
