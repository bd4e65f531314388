import { applyEdits, indentAt, inserting, lineEndOf, replacing, type Edit } from './edits.ts';
import { pythonPath, rustItems, rustTestAttribute } from './inline-tests.ts';
import { codeIn, descendants, enclosing, field, isScript, withTree, type SyntaxNode } from './parse.ts';

const lastPart = (name: string): string => name.split(/ [>›] /).at(-1) ?? name;
const withoutCase = (name: string): string => name.replace(/\[.*\]$/, '');
const rustPath = (name: string): string[] => name.replace(/ - should panic$/, '').split('::');

/**
 * Text that the file which defines this test contains. Jest and Mocha join a test's title to those of its suites with
 * spaces, so only one word is sure to be whole, and a title made from a table may have none.
 */
export function leafOf(name: string): string {
  const go = /^(Test|Example|Fuzz)\w*(?=\/|$)/.exec(name)?.[0];
  if (go) return go;
  const words = lastPart(name)
    .replace(/(?<=^\w+)(\[.*\]|\(.*\)(\[\d+\])?)$| - should panic$/, '')
    .split(/[^\p{L}\p{N}_]+/u);
  return words.findLast((word) => /\p{L}/u.test(word)) ?? lastPart(name);
}

/** The file with the named tests no longer run. The names are those of a test report. */
export async function leaveOutTests(path: string, text: string, names: readonly string[]): Promise<string> {
  const edits = await withTree(path, text, (root, grammar) => {
    if (grammar === 'python') return pythonEdits(root, text, names);
    if (grammar === 'go') return goEdits(root, names);
    if (grammar === 'java') return javaEdits(root, names);
    if (grammar === 'rust') return rustEdits(root, names);
    return isScript(grammar) ? scriptEdits(root, names) : [];
  });
  return applyEdits(text, edits ?? []);
}

function pythonEdits(root: SyntaxNode, text: string, names: readonly string[]): Edit[] {
  const dotted = names.map((name) => `.${withoutCase(name).replaceAll(' > ', '.')}`);
  return descendants(root, 'function_definition').flatMap((node) => {
    const path = pythonPath(node);
    // What comes before a plain function is its module, and not a class that has a method of the same name.
    const isNamed = dotted.some(
      (name) => name.endsWith(`.${path.join('.')}`) && !/\.[A-Z]\w*$/.test(name.slice(0, -path.join('.').length - 1)),
    );
    const indent = indentAt(text, node.startIndex) ?? '';
    return isNamed
      ? inserting(node.startIndex, `@__import__("unittest").skip("left out")${lineEndOf(text)}${indent}`)
      : [];
  });
}

function goEdits(root: SyntaxNode, names: readonly string[]): Edit[] {
  const functions = new Set(names.map((name) => name.split('/')[0]));
  return descendants(root, 'function_declaration').flatMap((node) => {
    const name = field(node, 'name');
    return name && functions.has(name.text) ? inserting(name.startIndex, '_') : [];
  });
}

function javaEdits(root: SyntaxNode, names: readonly string[]): Edit[] {
  const ends = names.map((name) => `.${name.replace(/[([].*$/, '').replace(/ > |\$/g, '.')}`);
  return descendants(root, 'method_declaration').flatMap((method) => {
    const owner = field(enclosing(method, ['class_declaration']), 'name')?.text;
    if (!ends.some((name) => name.endsWith(`.${owner}.${field(method, 'name')?.text}`))) return [];
    // The runner's own annotation for skipping keeps the imports in use, and a class from having no test.
    const skip = root.text.includes('org.junit.jupiter')
      ? 'org.junit.jupiter.api.Disabled'
      : root.text.includes('org.junit')
        ? 'org.junit.Ignore'
        : null;
    return skip ? inserting(method.startIndex, `@${skip} `) : [];
  });
}

function rustEdits(root: SyntaxNode, names: readonly string[]): Edit[] {
  const paths = names.map((name) => `::${rustPath(name).join('::')}::`);
  const visit = (scope: SyntaxNode | null, prefix: string): Edit[] =>
    rustItems(scope).flatMap(({ node, above }) => {
      const path = `${prefix}${field(node, 'name')?.text}::`;
      if (node.type === 'mod_item') return visit(field(node, 'body'), path);
      const attribute = above.find((it) => rustTestAttribute.test(it.text));
      return attribute && paths.some((it) => it.includes(path))
        ? inserting(attribute.startIndex, '#[cfg(any())] ')
        : [];
    });
  return visit(root, '::');
}

/** The literal pieces of a title, between the places where a table or a template fills in values. */
function titlePieces(call: SyntaxNode): string[] | null {
  const [title, ...rest] = codeIn(field(call, 'arguments'));
  if (!title || !/^(template_)?string$/.test(title.type) || rest.length === 0) return null;
  const isTable = field(call, 'function')?.type === 'call_expression';
  if (!isTable && !rest.some((it) => /function|^identifier$|^call_expression$/.test(it.type))) return null;
  const words = title.text
    .slice(1, -1)
    .replace(/\\[nt]/g, ' ')
    .replace(/\\(.)/g, '$1')
    .replace(/\s+/g, ' ')
    .trim();
  if (isTable) return words.split(/%[a-z#$]|\$\{[^}]*\}|\$[\w.]+/);
  return title.type === 'string' ? [words] : words.split(/\$\{[^}]*\}/);
}

function fits(name: string, pieces: readonly string[]): boolean {
  const [first = '', ...rest] = pieces;
  if (rest.length === 0) return name === first;
  let at = first.length;
  for (const piece of rest.slice(0, -1)) {
    at = name.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  return name.startsWith(first) && name.slice(at).endsWith(rest.at(-1) ?? '');
}

function scriptEdits(root: SyntaxNode, names: readonly string[]): Edit[] {
  const open: { end: number; pieces: string[] }[] = [];
  const titled = descendants(root, 'call_expression').flatMap((call) => {
    const own = titlePieces(call);
    if (!own) return [];
    while ((open.at(-1)?.end ?? Infinity) <= call.startIndex) open.pop();
    const outer = open.at(-1)?.pieces;
    const pieces = outer ? [...outer.slice(0, -1), `${outer.at(-1)} ${own[0]}`, ...own.slice(1)] : own;
    open.push({ end: call.endIndex, pieces });
    return { call, pieces };
  });
  const calls = names.flatMap((name) => {
    const parts = name.split(/ [>›] /);
    // The name may start with its file, and a title may itself hold the sign that joins them.
    const readings = parts.map((_, index) => parts.slice(index).join(' '));
    for (const reading of readings) {
      const found = titled.filter(({ pieces }) =>
        fits(
          reading,
          pieces.map((it) => it.replace(/ [>›] /g, ' ')),
        ),
      );
      const exact = found.filter(({ pieces }) => pieces.length === 1);
      if (found.length > 0) return (exact.length > 0 ? exact : found).map(({ call }) => call);
    }
    return [];
  });
  const helpers = descendants(root, 'function_declaration', 'variable_declarator')
    .filter((node) => /function/.test((field(node, 'value') ?? node).type))
    .map((node) => field(node, 'name')?.text);
  return [...new Set(calls)].map((call) => skipped(call, helpers));
}

/** Skipping is better than removing, since Jest and Vitest fail a suite that has no test. */
function skipped(call: SyntaxNode, helpers: readonly (string | undefined)[]): Edit {
  const [, name = '', modifiers = ''] = /^([\w$]+)((?:\.(?!each|for\b)\w+)*)/.exec(call.text) ?? [];
  const start = call.startIndex;
  const canSkip =
    name && !helpers.includes(name) && /^(\.(only|skip|concurrent|serial|sequential|describe))*$/.test(modifiers);
  if (canSkip) {
    const insert = `${name}${modifiers.replace(/\.(only|skip)/g, '')}.skip`;
    return { start, end: start + name.length + modifiers.length, insert };
  }
  // The call stays in the text, so that what it imports is still used.
  return replacing(call, `void (() => ${call.text})`);
}
