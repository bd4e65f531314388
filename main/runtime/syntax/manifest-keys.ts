import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse as parseToml, stringify as stringifyToml } from 'smol-toml';
import { withoutBom } from '#main/system/files/user-text.ts';
import { parseNodeManifest } from '#main/system/files/project-files.ts';
import { reachedScripts } from './called-scripts.ts';

type Table = Record<string, unknown>;
type KeyPath = string[];

interface Format {
  parse: (text: string) => unknown;
  write: (document: Table) => string;
  testKeys: (document: Table, commands: string) => KeyPath[];
}

const isTable = (value: unknown): value is Table => typeof value === 'object' && value !== null;
const keysOf = (value: unknown): string[] => (isTable(value) ? Object.keys(value) : []);
const paths = (names: string): KeyPath[] => names.split(' ').map((name) => name.split('.'));
const toml = { parse: parseToml, write: stringifyToml };

const formats = new Map<string, Format>(
  Object.entries({
    'package.json': {
      parse: (text) => JSON.parse(text) as unknown,
      write: (document) => `${JSON.stringify(document, null, 2)}\n`,
      testKeys: (document, commands) => [
        ...reachedScripts(commands, parseNodeManifest(JSON.stringify(document)).scripts).map((name) => [
          'scripts',
          name,
        ]),
        ...paths('jest mocha ava tap vitest c8 nyc eslintConfig eslintIgnore prettier xo standard'),
      ],
    },
    'pyproject.toml': {
      ...toml,
      testKeys: () =>
        paths('pytest ruff mypy pyright basedpyright ty coverage tox black isort pylint flake8').map((key) => [
          'tool',
          ...key,
        ]),
    },
    'Cargo.toml': {
      ...toml,
      testKeys: (document) => [
        ...paths('test lints workspace.lints dev-dependencies package.autotests profile.test'),
        ...keysOf(document.target).map((target) => ['target', target, 'dev-dependencies']),
        ...[['lib'], ...keysOf(document.bin).map((index) => ['bin', index])].flatMap((target) =>
          ['test', 'doctest', 'harness'].map((key) => [...target, key]),
        ),
      ],
    },
  } satisfies Record<string, Format>),
);

export const mayHoldTestKeys = (path: string): boolean => formats.has(basename(path));

function read(format: Format, text: string): Table | null {
  try {
    const document = text.trim() === '' ? {} : format.parse(withoutBom(text));
    return isTable(document) && !Array.isArray(document) ? structuredClone(document) : null;
  } catch {
    return null;
  }
}

const valueAt = (document: Table, path: KeyPath): unknown =>
  path.reduce<unknown>(
    (table, key) => (isTable(table) && Object.hasOwn(table, key) ? table[key] : undefined),
    document,
  );

/** Undefined removes the key, and the tables that this leaves empty. */
function setAt(table: Table, [key = '', ...rest]: KeyPath, value: unknown): void {
  if (key === '__proto__') return;
  if (rest.length === 0) {
    if (value === undefined) delete table[key];
    else table[key] = value;
    return;
  }
  // A program that is not there has no keys to set.
  if (value !== undefined && !Array.isArray(table) && key !== 'bin') table[key] ??= {};
  const inner = table[key];
  if (!isTable(inner)) return;
  const wasEmpty = keysOf(inner).length === 0;
  setAt(inner, rest, value);
  if (!wasEmpty && keysOf(inner).length === 0 && !Array.isArray(table)) delete table[key];
}

function testValues(format: Format, document: Table, commands: string): [KeyPath, unknown][] {
  return format
    .testKeys(document, commands)
    .map((path): [KeyPath, unknown] => [path, valueAt(document, path)])
    .filter(([, value]) => value !== undefined);
}

export function testKeysOf(path: string, text: string, commands: string): string {
  const format = formats.get(basename(path));
  const document = format && read(format, text);
  const values = format && document ? testValues(format, document, commands) : [];
  return values.map(([key, value]) => `${key.join('.')} = ${JSON.stringify(value)}`).join('\n');
}

/** Where both the test keys and the rest differ, the result is written anew, without comments. */
export function withTestKeysOf(path: string, source: string, tests: string, commands: string): string {
  const format = formats.get(basename(path));
  // A new package of a monorepo brings a manifest with it, and that changes nothing about the existing tests.
  if (!format || (path.includes('/') && (source === '' || tests === ''))) return source;
  const [ours, theirs] = [read(format, source), read(format, tests)];
  if (!ours || !theirs) return source;
  if (isDeepStrictEqual(testValues(format, ours, commands), testValues(format, theirs, commands))) return source;
  const keys = [...format.testKeys(ours, commands), ...format.testKeys(theirs, commands)];
  for (const key of keys) setAt(ours, key, valueAt(theirs, key));
  return isDeepStrictEqual(withoutEmptyTables(ours), withoutEmptyTables(theirs)) ? tests : format.write(ours);
}

const withoutEmptyTables = (document: Table): Table =>
  Object.fromEntries(
    Object.entries(document).filter(
      ([key, value]) => key === 'workspace' || !isTable(value) || keysOf(value).length > 0,
    ),
  );
