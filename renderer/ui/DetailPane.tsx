import type { ReactNode } from 'react';
import { PaneBoundary } from './states.tsx';

/** The pane beside a sidebar. Its children are remounted whenever `showing` changes. */
export function DetailPane({ showing, children }: { showing: string | undefined; children: ReactNode }): ReactNode {
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <PaneBoundary key={showing}>{children}</PaneBoundary>
    </div>
  );
}
