import { basename } from 'node:path';
import { inserting } from './edits.ts';
import { atEndOf, emptyLayout, keyMaker, type Layout } from './layout.ts';
import { codeIn, descendants, enclosing, field, type SyntaxNode } from './parse.ts';

const testSections =
  /^\[((?:tool:pytest|flake8|mypy|coverage:|pycodestyle|pydocstyle|isort|tool:isort|pylint|tox:|testenv)[^\]\n]*)\].*(?:\r?\n(?!\[).*)*/gm;
const npmKeys = /^[ \t]*(script-shell|node-options|ignore-scripts)\b.*/gm;
const makeRule = /^([\w.-][\w. -]*):(?![:=]*=)(.*)(?:(?:\r?\n(?:#.*)?)*\r?\n\t.*|(?<=\\)\r?\n.*)*/gm;

const isMakefile = (path: string): boolean => /^(GNUm|[Mm])akefile$/.test(path);
export const isViteConfig = (path: string): boolean => /^vite\.config\.[cm]?[jt]s$/.test(basename(path));
export const isLineConfig = (path: string): boolean =>
  isMakefile(path) || ['setup.cfg', '.npmrc'].includes(basename(path));

/** The test-side parts of a file that is read line by line. */
export function lineConfigParts(path: string, text: string, commands: string): Layout {
  const pattern = isMakefile(path) ? makeRule : basename(path) === '.npmrc' ? npmKeys : testSections;
  // A line end in place of a byte order mark keeps the offsets, and lets the first line match.
  const matches = [...text.replace(/^\uFEFF/, '\n').matchAll(pattern)];
  const keyFor = keyMaker();
  const parts = (isMakefile(path) ? calledRules(matches, commands) : matches).map(
    ({ 0: whole, 1: name = '', index }) => {
      const content = whole.trimEnd();
      return { key: keyFor(name.trim()), place: '', start: index, end: index + content.length, content };
    },
  );
  return { parts, places: new Map([['', atEndOf(text)]]) };
}

function calledRules(rules: RegExpExecArray[], commands: string): RegExpExecArray[] {
  const words = (line = ''): string[] => line.split(/\s+/).filter(Boolean);
  const madeBy = (lines: string): string[] =>
    [...lines.matchAll(/(?:\bmake|\$[({]MAKE[)}])[ \t]([^;&|\n]*)/g)].flatMap(([, targets]) => words(targets));
  const targets = new Set(madeBy(commands));
  const called = new Set<RegExpExecArray>();
  for (const target of targets)
    for (const rule of rules.filter(([, names]) => words(names).includes(target))) {
      called.add(rule);
      // The rules that build the program are source, even though the tests need them.
      for (const next of [...words(rule[2]), ...madeBy(rule[0])]) if (/test|check|lint/.test(next)) targets.add(next);
    }
  return rules.filter((rule) => called.has(rule));
}

export function viteTestKey(root: SyntaxNode): Layout {
  const layout = emptyLayout();
  const objects = descendants(root, 'object').filter((node) => !enclosing(node, ['object', 'array']));
  const testKey = (object: SyntaxNode): SyntaxNode | undefined =>
    codeIn(object).find((pair) => /^["']?test["']?$/.test((field(pair, 'key') ?? pair).text));
  const config =
    objects.find(testKey) ??
    objects.find((node) => /^(defineConfig|export default|module\.exports)/.test(node.parent?.parent?.text ?? '')) ??
    objects.at(-1);
  if (!config) return layout;
  const opening = config.startIndex + 1;
  layout.places.set('', (part) => inserting(opening, ` ${part},`));
  const pair = testKey(config);
  // An empty spread can stand wherever a key stood, whatever commas are around it.
  if (pair)
    layout.parts.push({
      key: 'test',
      place: '',
      start: pair.startIndex,
      end: pair.endIndex,
      content: pair.text,
      filler: '...{}',
    });
  return layout;
}
