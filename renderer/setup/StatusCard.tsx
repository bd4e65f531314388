import type { ReactNode } from 'react';

interface Props {
  status: string;
  hint: string;
  action: ReactNode;
  /** The `li` elements under the status. */
  children: ReactNode;
}

export function StatusCard({ status, hint, action, children }: Props): ReactNode {
  return (
    <div className="card divide-y">
      <div className="flex items-center justify-between gap-3 max-md:flex-wrap p-3.5">
        <div>
          <p role="status" className="font-medium">
            {status}
          </p>
          <p className="text-xs text-soft">{hint}</p>
        </div>
        {action}
      </div>
      <ul className="space-y-1.5 p-3.5 empty:hidden">{children}</ul>
    </div>
  );
}
