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
function ignoreRepeat(event: MouseEvent): void {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}

export function Button({ look = 'plain', icon, busy, disabled, children, className = '', ...rest }: Props): ReactNode {
  const Icon = busy ? LoaderCircle : icon;
  return (
    <button
      type="button"
      title={rest['aria-label']}
      disabled={disabled || busy}
      className={`inline-flex min-h-7 max-w-full shrink-0 items-center justify-center gap-1.5 rounded-md font-medium md:whitespace-nowrap disabled:opacity-50 ${children ? 'px-2.5' : 'w-7'} ${looks[look]} ${className}`}
      onClickCapture={ignoreRepeat}
      onKeyDown={(event) => event.repeat && event.key === 'Enter' && event.preventDefault()}
      {...rest}
    >
      {Icon && <Icon aria-hidden size={14} className={busy ? 'animate-spin' : ''} />}
      {children}
    </button>
  );
}
