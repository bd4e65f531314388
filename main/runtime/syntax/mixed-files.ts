import { isLineConfig, isViteConfig, lineConfigParts, viteTestKey } from './config-parts.ts';
import { inlineTests, mayHoldTests } from './inline-tests.ts';
import { contentOf, swapParts, type Layout } from './layout.ts';
import { mayHoldTestKeys, testKeysOf, withTestKeysOf } from './manifest-keys.ts';
import { grammarOf, isScript, withTree } from './parse.ts';

/** Whether a file of this name can be both source and test-side. */
export function mayBeMixed(path: string): boolean {
  const grammar = grammarOf(path);
  return grammar === 'rust' || grammar === 'python' || isScript(grammar) || mayHoldTestKeys(path) || isLineConfig(path);
}

/** Just the test-side parts of a file, for comparing. Empty if it has none, or cannot be read. */
export async function testSideOf(path: string, text: string, commands: string): Promise<string> {
  if (mayHoldTestKeys(path)) return testKeysOf(path, text, commands);
  const layout = mayHaveParts(path, text) ? await layoutOf(path, text, commands) : null;
  return layout ? contentOf(layout) : '';
}

/**
 * The file `source`, with its test-side parts replaced by those of the file `tests`. Either is '' for a file that does
 * not exist. `commands` holds the project's test and check commands.
 */
export async function withTestsOf(path: string, source: string, tests: string, commands: string): Promise<string> {
  if (source === tests) return source;
  if (mayHoldTestKeys(path)) return withTestKeysOf(path, source, tests, commands);
  if (!mayHaveParts(path, source) && !mayHaveParts(path, tests)) return source;
  if (path.endsWith('/setup.cfg') && (source === '' || tests === '')) return source;
  const [ours, theirs] = [await layoutOf(path, source, commands), await layoutOf(path, tests, commands)];
  return ours && theirs ? swapParts(source, ours, tests, theirs) : source;
}

const mayHaveParts = (path: string, text: string): boolean =>
  isLineConfig(path) || isViteConfig(path) || (mayBeMixed(path) && mayHoldTests(grammarOf(path), text));

async function layoutOf(path: string, text: string, commands: string): Promise<Layout | null> {
  if (isLineConfig(path)) return lineConfigParts(path, text, commands);
  return withTree(path, text, (root, grammar) =>
    isViteConfig(path) ? viteTestKey(root) : inlineTests(root, grammar, text),
  );
}
