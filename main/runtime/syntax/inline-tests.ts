import { indentAt, inserting, lineEndOf } from './edits.ts';
import { atEndOf, emptyLayout, keyMaker, type Layout } from './layout.ts';
import {
  childrenOf,
  codeIn,
  descendants,
  enclosing,
  field,
  isComment,
  isScript,
  type Grammar,
  type SyntaxNode,
} from './parse.ts';

/** Spares most files the parse. */
export const mayHoldTests = (grammar: Grammar | undefined, text: string): boolean =>
  grammar === 'rust' ? /test|```|~~~/.test(text) : text.includes(grammar === 'python' ? '>>>' : 'import.meta.vitest');

/** The tests that a source file holds. */
export function inlineTests(root: SyntaxNode, grammar: Grammar, text: string): Layout {
  if (grammar === 'rust') return rustTests(root, text);
  if (grammar === 'python') return pythonDoctests(root, text);
  return isScript(grammar) ? vitestBlocks(root, text) : emptyLayout();
}

function vitestBlocks(root: SyntaxNode, text: string): Layout {
  const blocks = childrenOf(root).filter(
    (node) => node.type === 'if_statement' && /^\(\s*import\.meta\.vitest\b/.test(field(node, 'condition')?.text ?? ''),
  );
  return {
    parts: blocks.map(({ startIndex: start, endIndex: end, text: content }, index) => {
      return { key: `${index}`, place: '', start, end, content };
    }),
    places: new Map([['', atEndOf(text)]]),
  };
}

export const isDocstring = (node: SyntaxNode | undefined): boolean =>
  node?.type === 'expression_statement' && /^(concatenated_)?string$/.test(node.firstNamedChild?.type ?? '');

const pythonOwners = ['function_definition', 'class_definition'];

/** Such as `['Stack', 'push']`. */
export function pythonPath(node: SyntaxNode): string[] {
  const names: string[] = [];
  for (let owner: SyntaxNode | null = node; owner; owner = enclosing(owner, pythonOwners))
    names.unshift(field(owner, 'name')?.text ?? '');
  return names;
}

function pythonDoctests(root: SyntaxNode, text: string): Layout {
  const layout = emptyLayout();
  const keyFor = keyMaker();
  const eol = lineEndOf(text);
  for (const owner of [root, ...descendants(root, ...pythonOwners)]) {
    const key = keyFor(pythonPath(owner).join('.'));
    const [first, second] = codeIn(owner === root ? root : field(owner, 'body'));
    if (first && isDocstring(first)) {
      const examples = first.text.replace(/("""|''')$/, '').match(/>>>.*(\r?\n[ \t]*\S.*)*/g) ?? [];
      const filler = second && indentAt(text, second.startIndex) !== null ? '' : 'pass';
      const content = examples.map((example) => example.trim()).join('\n');
      layout.parts.push({ key, place: key, start: first.startIndex, end: first.endIndex, content, filler });
    } else if (first) {
      const start = first.startIndex;
      const indent = indentAt(text, start);
      layout.places.set(key, (part) => inserting(start, part + (indent === null ? '; ' : eol + indent)));
    } else if (owner === root) layout.places.set(key, atEndOf(text));
  }
  return layout;
}

export const rustTestAttribute = /^#\[\s*(\w+::)*(test|rstest|test_case|quickcheck|wasm_bindgen_test)\b(?!::)/;
const onlyInTests = /^#!?\[\s*cfg\(\s*(all\(([^()]*,)?\s*)?(doc)?test\s*[,)]/;

export interface RustItem {
  node: SyntaxNode;
  /** The attributes and comments above it. */
  above: SyntaxNode[];
}

const isInner = (node: SyntaxNode): boolean =>
  node.type === 'inner_attribute_item' || (isComment(node) && /^\/[/*]!/.test(node.text));

export function rustItems(scope: SyntaxNode | null): RustItem[] {
  const items: RustItem[] = [];
  let above: SyntaxNode[] = [];
  for (const node of childrenOf(scope)) {
    if (isInner(node)) above = [];
    else if (node.type === 'attribute_item' || isComment(node)) above.push(node);
    else {
      items.push({ node, above });
      above = [];
    }
  }
  return items;
}

function rustExamples(documentation: string): string {
  const examples: string[] = [];
  let fence: 'code' | 'other' | null = null;
  for (const line of documentation.split(/\r?\n/).map((it) => it.replace(/^\s*(\/\/[/!]|\*(?= ))?/, '').trim())) {
    const info = /^(?:`{3,}|~{3,})(.*)/.exec(line)?.[1];
    if (info !== undefined && fence) fence = null;
    else {
      if (info !== undefined)
        fence = /^\s*($|rust|should_panic|no_run|compile_fail|ignore|edition)/.test(info) ? 'code' : 'other';
      if (fence === 'code') examples.push(line);
    }
  }
  return examples.join('\n');
}

function rustName(node: SyntaxNode): string {
  const names = ['name', 'trait', 'argument'].map((name) => field(node, name)?.text);
  return [node.type, ...names, node.type === 'impl_item' ? field(node, 'type')?.text : ''].join(' ');
}

function rustTests(root: SyntaxNode, text: string): Layout {
  const layout = emptyLayout();
  const keyFor = keyMaker();
  const eol = lineEndOf(text);
  const addDocumentation = (key: string, comments: SyntaxNode[], otherwiseAt: number): void => {
    const [first, last] = [comments[0], comments.at(-1)];
    if (first && last) {
      // A line comment's node takes in its line end.
      const whole = text.slice(first.startIndex, last.endIndex).trimEnd();
      const start = first.startIndex;
      layout.parts.push({ key, place: key, start, end: start + whole.length, content: rustExamples(whole) });
    } else layout.places.set(key, (part) => inserting(otherwiseAt, part + eol + (indentAt(text, otherwiseAt) ?? '')));
  };
  const scopes: [string, SyntaxNode][] = [['', root]];
  for (const [place, scope] of scopes) {
    const inner = childrenOf(scope).filter(isInner);
    const [opening, closing] = [scope.startIndex + 1, scope.endIndex - 1];
    if (scope === root && inner.some((node) => onlyInTests.test(node.text)))
      return { ...layout, parts: [{ key: 'file', place, start: 0, end: text.length, content: text }] };
    layout.places.set(place, scope === root ? atEndOf(text) : (part) => inserting(closing, eol + part + eol));
    addDocumentation(
      `${place}!`,
      inner.filter(isComment),
      scope === root ? Number(text.startsWith('\uFEFF')) : opening,
    );
    for (const { node, above } of rustItems(scope)) {
      const start = (above.find((it) => !isComment(it) || /^\/(\/\/|\*\*)/.test(it.text)) ?? node).startIndex;
      if (above.some((it) => onlyInTests.test(it.text) || rustTestAttribute.test(it.text))) {
        const key = keyFor(`${place}/test ${rustName(node)}`);
        layout.parts.push({ key, place, start, end: node.endIndex, content: text.slice(start, node.endIndex) });
        continue;
      }
      const key = keyFor(`${place}/${rustName(node)}`);
      const comments = above.filter((it) => /^\/(\/\/|\*\*)/.test(it.text));
      addDocumentation(`${key} docs`, comments, start);
      const body = field(node, 'body');
      if (body?.type === 'declaration_list') scopes.push([key, body]);
    }
  }
  return layout;
}
