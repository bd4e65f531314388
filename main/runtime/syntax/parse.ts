import type * as TreeSitter from '@vscode/tree-sitter-wasm';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { extname } from 'node:path';

export type SyntaxNode = TreeSitter.Node;

const extensions = {
  javascript: ['.js', '.mjs', '.cjs', '.jsx'],
  typescript: ['.ts', '.mts', '.cts'],
  tsx: ['.tsx'],
  python: ['.py'],
  go: ['.go'],
  rust: ['.rs'],
  java: ['.java'],
  cpp: ['.c', '.h', '.cc', '.cpp', '.cxx', '.hh', '.hpp'],
  'c-sharp': ['.cs'],
  ruby: ['.rb'],
  php: ['.php'],
};
export type Grammar = keyof typeof extensions;

const mostBytes = 1024 * 1024;
const mostMs = 5000;

export const grammarOf = (path: string): Grammar | undefined =>
  (Object.keys(extensions) as Grammar[]).find((grammar) => extensions[grammar].includes(extname(path)));

export const isScript = (grammar: Grammar | undefined): boolean =>
  grammar === 'javascript' || grammar === 'typescript' || grammar === 'tsx';

const load = createRequire(import.meta.url);
// Node's own file functions are the only ones that can read inside the packaged app's archive.
const readWasm = (name: string): Promise<Buffer> =>
  readFile(load.resolve(`@vscode/tree-sitter-wasm/wasm/${name}.wasm`));

let library: Promise<typeof TreeSitter> | undefined;
let lastLoad: Promise<unknown> = Promise.resolve();
const parsers = new Map<Grammar, Promise<TreeSitter.Parser>>();

async function startLibrary(): Promise<typeof TreeSitter> {
  const loaded = load('@vscode/tree-sitter-wasm') as typeof TreeSitter;
  const options = { wasmBinary: await readWasm('tree-sitter'), locateFile: (name: string) => name };
  await loaded.Parser.init(options);
  return loaded;
}

function parserFor(grammar: Grammar): Promise<TreeSitter.Parser> {
  const known = parsers.get(grammar);
  if (known) return known;
  // Grammars share one table of symbols, so two that load at once get each other's.
  const parser = lastLoad.then(async () => {
    const { Language, Parser } = await (library ??= startLibrary());
    return new Parser().setLanguage(await Language.load(await readWasm(`tree-sitter-${grammar}`)));
  });
  lastLoad = parser.catch(() => undefined);
  parsers.set(grammar, parser);
  return parser;
}

/**
 * What `read` makes of the file's syntax tree, whose offsets are those of `text`. No node may outlive the call.
 * Null for an unknown language, or a file that cannot be parsed quickly.
 */
export async function withTree<T>(
  path: string,
  text: string,
  read: (root: SyntaxNode, grammar: Grammar) => T,
): Promise<T | null> {
  const grammar = grammarOf(path);
  if (!grammar || Buffer.byteLength(text) > mostBytes) return null;
  const parser = await parserFor(grammar);
  const deadline = performance.now() + mostMs;
  // A parse that was given up would otherwise be resumed.
  parser.reset();
  const tree = parser.parse(text, null, { progressCallback: () => performance.now() > deadline });
  try {
    return tree && read(tree.rootNode, grammar);
  } finally {
    tree?.delete();
  }
}

export const isComment = (node: SyntaxNode): boolean => node.type.endsWith('comment');

export const childrenOf = (node: SyntaxNode | null | undefined): SyntaxNode[] =>
  node?.namedChildren.filter((child) => child !== null) ?? [];

export const codeIn = (node: SyntaxNode | null | undefined): SyntaxNode[] =>
  childrenOf(node).filter((child) => !isComment(child));

export const field = (node: SyntaxNode | null | undefined, name: string): SyntaxNode | null =>
  node?.childForFieldName(name) ?? null;

export const descendants = (node: SyntaxNode, ...types: string[]): SyntaxNode[] =>
  node.descendantsOfType(types).filter((found) => found !== null);

export function enclosing(node: SyntaxNode, types: readonly string[]): SyntaxNode | null {
  let outer = node.parent;
  while (outer && !types.includes(outer.type)) outer = outer.parent;
  return outer;
}
