import { Toggle } from '@base-ui/react/toggle';
import { ToggleGroup } from '@base-ui/react/toggle-group';
import type { ReactNode } from 'react';

interface Props<T extends string> {
  label: string;
  value: T;
  options: Partial<Record<T, string>>;
  onChange: (value: T) => void;
}

export function Segments<T extends string>({ label, value, options, onChange }: Props<T>): ReactNode {
  return (
    <ToggleGroup
      aria-label={label}
      value={[value]}
      onValueChange={([next]) => next && onChange(next)}
      className="inline-flex max-w-full shrink-0 flex-wrap gap-0.5 rounded-lg bg-hover p-0.5"
    >
      {Object.entries<string | undefined>(options).map(([key, text]) => (
        <Toggle
          key={key}
          value={key}
          className="h-6 rounded-md px-2.5 font-medium whitespace-nowrap text-soft hover:text-ink data-pressed:bg-raised data-pressed:text-ink data-pressed:shadow-xs"
        >
          {text}
        </Toggle>
      ))}
    </ToggleGroup>
  );
}
