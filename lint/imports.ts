import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { parseSync, Visitor, type ESTree } from 'vite';

/** Both paths are relative to the repository's root, with forward slashes. */
export interface Import {
  from: string;
  to: string;
}

/** What a file imports by a relative path or from `#main/`. Type-only and dynamic imports count, as do re-exports. */
export function importsOf(file: string): Import[] {
  const specifiers: string[] = [];
  const collect = ({ source }: { source: ESTree.Expression | null }): void => {
    if (source?.type === 'Literal') specifiers.push(String(source.value));
    if (source?.type === 'TemplateLiteral') specifiers.push(source.quasis.map(({ value }) => value.raw).join('*'));
  };
  new Visitor({
    ImportDeclaration: collect,
    ImportExpression: collect,
    TSImportType: collect,
    ExportNamedDeclaration: collect,
    ExportAllDeclaration: collect,
  }).visit(parseSync(file, readFileSync(file, 'utf8')).program);
  return specifiers.flatMap((specifier) => {
    if (specifier.startsWith('#main/')) return { from: file, to: posix.normalize(specifier.slice(1)) };
    return specifier.startsWith('.') ? { from: file, to: posix.join(posix.dirname(file), specifier) } : [];
  });
}
