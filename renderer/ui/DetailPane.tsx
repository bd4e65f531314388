import type { ReactNode } from 'react';
import { PaneBoundary } from './states.tsx';

/** The pane beside a sidebar. It starts afresh whenever it is `showing` something else. */
export function DetailPane({ showing, children }: { showing: string | undefined; children: ReactNode }): ReactNode {
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <PaneBoundary key={showing}>{children}</PaneBoundary>
    </div>
  );
}
