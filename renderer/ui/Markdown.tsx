import { lazy, memo, Suspense, type ReactNode } from 'react';

const MarkdownBody = lazy(() => import('./MarkdownBody.tsx'));

/** Text past `plainAbove` characters is shown as it is, since parsing that much would stall the window. */
export const Markdown = memo(function Markdown({
  text,
  plainAbove = 200_000,
}: {
  text: string;
  plainAbove?: number;
}): ReactNode {
  const plain = <p className="whitespace-pre-wrap">{text}</p>;
  return (
    <div className="markdown">
      <Suspense fallback={plain}>{text.length > plainAbove ? plain : <MarkdownBody text={text} />}</Suspense>
    </div>
  );
});
