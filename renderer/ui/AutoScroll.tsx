import { useEffect, useRef, type ReactNode } from 'react';

/** A scrolling area that keeps to the bottom as it grows, until the user scrolls up. */
export function AutoScroll({
  label,
  className = '',
  children,
}: {
  label: string;
  className?: string;
  children: ReactNode;
}): ReactNode {
  const area = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  const lastTop = useRef(0);
  useEffect(() => {
    const element = area.current;
    const observer = new ResizeObserver(() => following.current && element?.scrollTo({ top: element.scrollHeight }));
    for (const target of [element, element?.firstElementChild]) if (target) observer.observe(target);
    return () => observer.disconnect();
  }, []);
  return (
    <div
      ref={area}
      role="log"
      aria-label={label}
      tabIndex={0}
      className={`min-h-0 overflow-y-auto ${className}`}
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        following.current =
          scrollHeight - scrollTop - clientHeight < 24 || (following.current && scrollTop >= lastTop.current);
        lastTop.current = scrollTop;
      }}
    >
      <div>{children}</div>
    </div>
  );
}
