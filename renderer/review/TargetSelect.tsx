import type { ReactNode } from 'react';
import type { MergeTarget } from './store.ts';

export function TargetSelect({ target: { into, branches, choose } }: { target: MergeTarget }): ReactNode {
  return (
    <select
      aria-label="Into"
      value={into ?? ''}
      onChange={({ target }) => choose(target.value)}
      className="control truncate"
    >
      {into === undefined && (
        <option value="" disabled>
          Choose a branch…
        </option>
      )}
      {branches.map((branch) => (
        <option key={branch} value={branch}>
          {branch}
        </option>
      ))}
    </select>
  );
}
