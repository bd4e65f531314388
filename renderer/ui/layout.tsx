import type { ReactNode } from 'react';

export function PaneHeader({
  title,
  detail,
  children,
}: {
  title: ReactNode;
  detail?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <header className="flex shrink-0 items-center gap-2 border-b px-5 max-md:flex-wrap max-md:gap-y-1 max-md:px-3 max-md:py-2 md:h-12">
      <h1 className="max-w-full shrink-0 truncate md:max-w-[45%] text-sm font-semibold">{title}</h1>
      <div className="flex min-w-0 flex-auto items-center gap-2 text-soft md:flex-1">{detail}</div>
      {children}
    </header>
  );
}

/** A pane's scrolling body, as one readable column. */
export function Page({ children }: { children: ReactNode }): ReactNode {
  return (
    <div tabIndex={0} className="md:min-h-0 md:flex-1 md:overflow-y-auto">
      <div className="mx-auto max-w-3xl space-y-6 p-3 md:p-5">{children}</div>
    </div>
  );
}

export function Section({
  title,
  action,
  children,
}: {
  title: string;
  action?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section aria-label={title} className="space-y-2">
      <div className="flex min-h-5 items-center justify-between gap-2">
        <h2 className="heading">{title}</h2>
        {action}
      </div>
      {children}
    </section>
  );
}

export function ListGroup({
  title,
  action,
  children,
}: {
  title: string;
  action?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section aria-label={title} className="px-2 pt-2">
      <div className="flex h-7 items-center justify-between pl-2">
        <h2 className="heading">{title}</h2>
        {action}
      </div>
      {children}
    </section>
  );
}

interface RowProps {
  mark?: ReactNode;
  title: string;
  detail: ReactNode;
  selected: boolean;
  onClick: () => void;
}

export function ListRow({ mark, title, detail, selected, onClick }: RowProps): ReactNode {
  return (
    <button
      type="button"
      aria-current={selected}
      onClick={onClick}
      className="flex w-full min-w-0 gap-2 rounded-md px-2 py-1.5 text-left hover:bg-hover aria-[current=true]:bg-hover"
    >
      {mark}
      <span className="min-w-0 flex-1">
        <span className="block truncate font-medium">{title}</span>
        <span className="block truncate text-xs text-soft">{detail}</span>
      </span>
    </button>
  );
}

export function Field({ label, hint, children }: { label: string; hint?: string; children: ReactNode }): ReactNode {
  return (
    <div className="min-w-0 flex-1 space-y-1">
      <label className="block space-y-1 *:not-[datalist]:block">
        <span className="font-medium">{label}</span>
        {children}
      </label>
      {hint && <p className="text-xs text-soft">{hint}</p>}
    </div>
  );
}
