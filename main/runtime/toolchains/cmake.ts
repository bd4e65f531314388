import type { Ecosystem } from './ecosystem.ts';
import { report } from './shell.ts';

const lists = 'CMakeLists.txt';
const testOption =
  /^\s*option\s*\(\s*(\w*(?:BUILD|ENABLE|WITH)\w*_TEST(?:S|ING)?|[A-Z\d]+_TESTS?)\s+"[^"]*"\s*(?:OFF\s*)?\)/gim;
const mostRead = 20;

export const cCode = /\.(c|cc|cpp|cxx|h|hh|hpp)$/;

export const cmake: Ecosystem = {
  code: cCode,
  marker: /^CMakeLists\.txt$/,
  runs: /\bctest\b/,

  async detect({ paths, read }) {
    const root = await read(lists);
    if (!/^\s*project\s*\(/im.test(root)) return null;
    const others = paths.filter((path) => /test/i.test(path) && path.endsWith(`/${lists}`)).slice(0, mostRead);
    const texts = [root, ...(await Promise.all(others.map(read)))];
    if (!texts.some((text) => /^\s*(enable_testing\s*\(|include\s*\(\s*CTest\b|add_test\s*\()/im.test(text)))
      return null;
    const options = [...root.matchAll(testOption)].map(([, name]) => ` -D${name}=ON`).join('');
    const steps = [
      `cmake -S . -B "$build"${options}`,
      'cmake --build "$build" --parallel "$(getconf _NPROCESSORS_ONLN)"',
      `ctest --test-dir "$build" --output-on-failure --no-tests=error --output-junit ${report}`,
    ];
    // Outside the tree, since a project may not ignore any folder for it.
    const start = 'build="$TMPDIR/cmake/${PWD##*/}"; rm -f "$build/CTestCustom.cmake"';
    return { setup: null, tests: [`${start}; ${steps.join(' && ')}`], hasTests: true };
  },

  // Nothing ties a test to its file, so only tests whose names are known can be picked.
  narrow(command, { names }) {
    const tests = names.map(withoutSuite);
    const canPick = tests.length > 0 && tests.every(isPlain) && command.endsWith(`--output-junit ${report}`);
    return canPick ? `${command} -R '^(${tests.join('|').replaceAll('.', '\\.')})$'` : null;
  },

  async leaveOut({ paths, read }, names): Promise<Record<string, string>> {
    const tests = names.map(withoutSuite).filter(isPlain);
    if (!paths.includes(lists) || tests.length === 0) return {};
    const ignore = `list(APPEND CTEST_CUSTOM_TESTS_IGNORE ${tests.join(' ')})`;
    return {
      [lists]: `${await read(lists)}\nfile(APPEND "\${CMAKE_BINARY_DIR}/CTestCustom.cmake" "\\n${ignore}\\n")\n`,
    };
  },
};

const withoutSuite = (name: string): string => name.split(' > ').at(-1) ?? name;
const isPlain = (name: string): boolean => /^\w[\w./:-]*$/.test(name);
