// A whole Markdown parser takes minutes over some plans that are within the limit on size, so this knows only what
// decides where a fence or a comment ends: its closing line, or the end of the list item that holds it.

const lead = /^([ \t]*)((?:[-*+]|\d{1,9}[.)])[ \t]{1,4})?/;

const widthOf = (text: string): number => text.replaceAll('\t', '    ').length;

/** Tells whether a line is in a code fence or a comment. It must be given each line of a plan, in order. */
export function hiddenLines(): (line: string) => boolean {
  /** The column at which the text of each open list item starts. */
  const items: number[] = [];
  let open: { mark: string; column: number } | null = null;
  return (whole) => {
    const line = whole.replace(/^\uFEFF/, '');
    const text = line.trim();
    if (text === '') return open !== null;
    const [start = '', spaces = '', bullet] = lead.exec(line) ?? [];
    const indent = widthOf(spaces);
    if (open && indent >= open.column) {
      const { mark, column } = open;
      const endsFence = indent < column + 4 && text.startsWith(mark) && text.replaceAll(mark.charAt(0), '') === '';
      if (mark === '<!--' ? text.includes('-->') : endsFence) open = null;
      return true;
    }
    open = null;
    while (indent < (items.at(-1) ?? 0)) items.pop();
    if (indent >= (items.at(-1) ?? 0) + 4) return false;
    if (bullet) items.push(widthOf(start));
    const rest = line.slice(start.length);
    const marks = /^(`+|~+|<!--)/.exec(rest)?.[0] ?? '';
    const opens = marks.length >= 3 && !(marks.startsWith('`') && rest.includes('`', marks.length));
    if (opens && !(marks === '<!--' && rest.includes('-->'))) open = { mark: marks, column: items.at(-1) ?? 0 };
    return opens && !bullet;
  };
}
