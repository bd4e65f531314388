import { styleText } from 'node:util';
import { printable } from '#main/system/platform/printable.ts';
import type { Narration } from '#shared/wording/narration.ts';

type Style = 'bold' | 'dim' | 'green' | 'red' | 'yellow';

export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, printable(text)) : printable(text);
}

const marks: Record<Narration['tone'], [string, Style]> = {
  plain: ['·', 'dim'],
  good: ['✓', 'green'],
  bad: ['✗', 'red'],
  warning: ['!', 'yellow'],
};

export function marked({ tone, text }: Narration, stream: NodeJS.WriteStream = process.stdout): string {
  const [mark, style] = marks[tone];
  return `${paint(style, mark, stream)} ${printable(text).trimEnd().replaceAll('\n', '\n  ')}`;
}

export function narrate(line: Narration): void {
  process.stderr.write(`${marked(line, process.stderr)}\n`);
}

export function columns(rows: string[][], indent = ''): string {
  const cells = rows.map((row) => row.map((cell) => printable(cell).replace(/\s+/g, ' ')));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  return cells
    .map((row) => (indent + row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')).trimEnd())
    .join('\n');
}
