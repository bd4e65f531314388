import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { z } from 'zod';
import { BelayError, messageOf } from '#shared/errors.ts';
import { oneLine } from '#shared/text.ts';
import { withoutBom } from '../files/user-text.ts';

export interface Page<Front> {
  front: Front;
  body: string;
}

/** A Markdown file with YAML front matter. `path` is relative to `folder`. */
export function readPage<Front>(folder: string, path: string, schema: z.ZodType<Front>): Page<Front> {
  const text = withoutBom(readFileSync(join(folder, path), 'utf8'));
  const [, front, body = ''] = /^---\r?\n(.*?)\r?\n---\r?\n(.*)$/s.exec(text) ?? [];
  try {
    if (front === undefined) throw new Error('it must open the file, between two lines of ---');
    return { front: schema.parse(parse(front)), body: body.trim() };
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new BelayError('bad_pack', `${path}: the front matter does not parse: ${cause.replace(/\s+/g, ' ')}`);
  }
}

export function pageText({ front, body }: Page<Record<string, unknown>>): string {
  return `---\n${stringify(front, { lineWidth: 0 })}---\n\n${body}\n`;
}

/** One `##` section, with its heading. */
export function sectionOf(path: string, body: string, title: string): string {
  const section = body.split(/^(?=## )/m).find((part) => part.split(/\r?\n/, 1)[0] === `## ${title}`);
  if (!section) throw new BelayError('bad_pack', `${path} has no section "## ${title}". Put it back.`);
  return section.trim();
}

/** The source of each paragraph, on one line. Headings, comments, code blocks and tables are not prose. */
export function paragraphsOf(markdown: string): string[] {
  const within = (node: Nodes): string[] => {
    if (node.type !== 'paragraph') return 'children' in node ? node.children.flatMap(within) : [];
    const source = markdown.slice(node.position?.start.offset, node.position?.end.offset);
    return source.startsWith('|') ? [] : [oneLine(source.replace(/<!--.*?-->/gs, ''))];
  };
  return within(fromMarkdown(markdown));
}

/** The cells of each row under the heading row of the one table in `markdown`. */
export function tableRows(markdown: string): string[][] {
  const lines = markdown.split(/\r?\n/).filter((line) => line.startsWith('|'));
  return lines.slice(2).map((line) =>
    line
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.replaceAll('`', '').trim()),
  );
}
