import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps, MouseEvent, ReactNode } from 'react';

const looks = {
  primary: 'bg-accent text-on-accent hover:opacity-90 focus-visible:outline-offset-2',
  plain: 'border bg-raised hover:bg-hover',
  quiet: 'text-soft hover:bg-hover hover:text-ink',
};

interface Props extends ComponentProps<'button'> {
  look?: keyof typeof looks;
  icon?: LucideIcon;
  busy?: boolean;
}

/** By the second click of a double click, the button may have become its opposite, or another may have its place. */
const isRepeat = (event: MouseEvent): boolean => event.detail > 1;

function ignore(event: MouseEvent): void {
  event.preventDefault();
  event.stopPropagation();
}

export function Button({ look = 'plain', icon, busy, disabled, children, className = '', ...rest }: Props): ReactNode {
  const Icon = busy ? LoaderCircle : icon;
  return (
    <button
      type="button"
      title={rest['aria-label']}
      disabled={disabled}
      // A button that is disabled loses the focus, and with it the keyboard's place.
      aria-disabled={busy || undefined}
      className={`inline-flex min-h-7 max-w-full shrink-0 items-center justify-center gap-1.5 rounded-md font-medium md:whitespace-nowrap disabled:opacity-50 aria-disabled:opacity-50 ${children ? 'px-2.5' : 'w-7'} ${looks[look]} ${className}`}
      onClickCapture={(event) => (busy || isRepeat(event)) && ignore(event)}
      onKeyDown={(event) => event.repeat && event.key === 'Enter' && event.preventDefault()}
      {...rest}
    >
      {Icon && <Icon aria-hidden size={14} className={busy ? 'animate-spin' : ''} />}
      {children}
    </button>
  );
}
