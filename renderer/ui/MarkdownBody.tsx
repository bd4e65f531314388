import type { ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { api } from '../api/client.ts';
import { reportFailure } from '../state/shell.ts';

// Raw HTML stays text, an image is never loaded, and a link opens only after the user has seen where it leads.
const components: Components = {
  img: ({ alt }) => <span className="text-soft">[image{alt && `: ${alt}`}]</span>,
  input: ({ checked }) => (checked ? '☑' : '☐'),
  a: ({ href = '', children }) =>
    /^https?:\/\//i.test(href) ? (
      <button
        type="button"
        title={href}
        className="text-left text-accent underline"
        onClick={() => reportFailure(api.desktop.openLink({ url: href }))}
      >
        {children}
      </button>
    ) : (
      children
    ),
};

export default function MarkdownBody({ text }: { text: string }): ReactNode {
  return (
    <ReactMarkdown remarkPlugins={[remarkGfm]} components={components}>
      {text}
    </ReactMarkdown>
  );
}
