import { ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';

/** The content is mounted only while it is open, so it can load what it needs then. */
export function Disclosure({
  summary,
  startOpen = false,
  onToggle,
  children,
}: {
  summary: ReactNode;
  startOpen?: boolean;
  onToggle?: (open: boolean) => void;
  children: ReactNode;
}): ReactNode {
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? startOpen;
  return (
    <div className="min-w-0">
      <button
        type="button"
        aria-expanded={open}
        onClick={() => {
          setChosen(!open);
          onToggle?.(!open);
        }}
        className="flex w-full gap-2 rounded-md py-0.5 text-left hover:bg-side"
      >
        {summary}
        <ChevronRight
          aria-hidden
          size={14}
          className={`mt-0.75 ml-auto shrink-0 text-soft ${open ? 'rotate-90' : ''}`}
        />
      </button>
      {open && <div className="space-y-2 py-1 pl-5.5">{children}</div>}
    </div>
  );
}
