import { cCode } from './cmake.ts';
import type { Ecosystem } from './ecosystem.ts';

export const make: Ecosystem = {
  code: cCode,
  marker: /^(GNUm|[Mm])akefile$/,
  wraps: true,
  runs: /\bmake\b/,

  async detect({ paths, read }) {
    const text = await read(['GNUmakefile', 'makefile', 'Makefile'].find((name) => paths.includes(name)) ?? '');
    const target = ['test', 'check', 'tests'].find((name) =>
      new RegExp(`^([\\w-]+ +)*${name}( +[\\w-]+)* *:(?!:?=)`, 'm').test(text),
    );
    const hasTests = paths.some(
      (path) =>
        cCode.test(path) && /(^|[/_-])tests?[/_.-]/.test(path) && !/(^|\/)(testdata|fixtures|vendor)\//.test(path),
    );
    return target ? { setup: null, tests: [`make ${target}`], hasTests } : null;
  },
};
