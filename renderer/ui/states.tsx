import { CircleAlert, LoaderCircle, type LucideIcon } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import type { Advice } from '#shared/advice.ts';
import { messageOf, toProblem } from '#shared/errors.ts';
import { Button } from './Button.tsx';
import { RemedyButton } from './RemedyButton.tsx';

/** A message from the back end, with the commands in it set as code. */
export function Sentence({ text }: { text: string }): ReactNode {
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  text: string;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, text, children }: EmptyProps): ReactNode {
  return (
    <div className="m-auto flex max-h-full max-w-lg flex-col items-center gap-2 overflow-y-auto p-8 text-center">
      <span className="mb-1 shrink-0 rounded-xl border bg-side p-3 text-accent">
        <Icon aria-hidden size={20} />
      </span>
      <h2 className="text-title font-semibold">{title}</h2>
      <p className="wrap-anywhere whitespace-pre-line text-soft">
        <Sentence text={text} />
      </p>
      {children && <div className="mt-2 flex flex-wrap justify-center gap-2">{children}</div>}
    </div>
  );
}

interface FailedProps {
  title: string;
  error: unknown;
  onRetry?: () => unknown;
  children?: ReactNode;
}

export function Failed({ title, error, onRetry, children }: FailedProps): ReactNode {
  return (
    <Empty icon={CircleAlert} title={title} text={messageOf(error)}>
      {children ?? <RemedyButton remedy={toProblem(error).button} />}
      {onRetry && <Button onClick={() => void onRetry()}>Try again</Button>}
    </Empty>
  );
}

export function Loading({ text }: { text: string }): ReactNode {
  return (
    <p role="status" className="m-auto flex items-center gap-2 p-6 text-soft">
      <LoaderCircle aria-hidden size={14} className="animate-spin" /> {text}
    </p>
  );
}

export function Alert({ problem, children }: { problem: Advice | null | undefined; children?: ReactNode }): ReactNode {
  if (!problem) return null;
  return (
    <div role="alert" className="flex flex-wrap items-start gap-2 rounded-lg border border-bad/30 bg-bad/5 px-3 py-2">
      <CircleAlert aria-hidden size={14} className="mt-0.75 shrink-0 text-bad" />
      <p tabIndex={0} className="max-h-44 min-w-0 flex-1 basis-32 overflow-y-auto wrap-anywhere whitespace-pre-wrap">
        <Sentence text={problem.message} />
      </p>
      <RemedyButton remedy={problem.button} />
      {children}
    </div>
  );
}

/** Keeps a fault in one pane from blanking the window. */
export class PaneBoundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    const retry = (): void => this.setState({ error: undefined });
    return <Failed title="This view could not be shown" error={this.state.error} onRetry={retry} />;
  }
}
