import type { ReactNode } from 'react';
import { PaneBoundary } from './states.tsx';

/**
 * The pane beside a sidebar. On a narrow screen it scrolls as a whole.
 * Its children are remounted whenever `showing` changes.
 */
export function DetailPane({ showing, children }: { showing: string | undefined; children: ReactNode }): ReactNode {
  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col max-md:overflow-y-auto">
      <PaneBoundary key={showing}>{children}</PaneBoundary>
    </div>
  );
}
