import type { ReactNode } from 'react';

export function LinkButton({ onClick, children }: { onClick: () => void; children: ReactNode }): ReactNode {
  return (
    <button
      type="button"
      onClick={onClick}
      className="min-w-0 text-left wrap-anywhere underline decoration-soft/50 underline-offset-3 hover:decoration-ink"
    >
      {children}
    </button>
  );
}
