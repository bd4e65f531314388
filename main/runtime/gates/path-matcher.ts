import picomatch from 'picomatch';

export function pathMatcher(written: readonly string[]): (path: string) => boolean {
  // "test" and "test/" mean the folder's contents, as they do in a .gitignore.
  const patterns = written
    .map((pattern) => pattern.replace(/^\.\/|\/$/g, ''))
    .flatMap((pattern) => [pattern, `${pattern}/**`]);
  const matches = picomatch(patterns, { dot: true });
  return (path) => matches(path);
}
