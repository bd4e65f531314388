import { parse, TomlError } from 'smol-toml';
import type { z } from 'zod';
import { BelayError, type ErrorCode } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import { plainIssues } from '#shared/wording/validation.ts';
import { isFile } from '../files/folders.ts';
import { readUserText, withoutBom } from '../files/user-text.ts';

export type KeyHints = Readonly<Record<string, string>>;

/** A missing file reads as an empty one. `hints` has a better remedy for certain unknown keys. */
export function readToml<T>(path: string, schema: z.ZodType<T>, code: ErrorCode, hints: KeyHints = {}): T {
  return readTomlText(tomlFile(path, code), schema, code, hints);
}

/** `name` stands for it in errors. */
export interface TomlText {
  name: string;
  text: string;
}

export function tomlFile(path: string, code: ErrorCode): TomlText {
  return { name: path, text: isFile(path) ? readUserText(path, limits.settingsBytes, code) : '' };
}

export function readTomlText<T>(
  { name: path, text }: TomlText,
  schema: z.ZodType<T>,
  code: ErrorCode,
  hints: KeyHints,
): T {
  const result = schema.safeParse(parseToml(path, withoutBom(text), code), { error: plainIssues });
  if (result.success) return result.data;
  const problems = result.error.issues.flatMap((issue) => describeIssue(issue, schema, hints));
  throw new BelayError(code, problems.map((problem) => `${path}: ${problem}`).join('\n'));
}

function parseToml(path: string, text: string, code: ErrorCode): unknown {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    throw new BelayError(
      code,
      `${path}: line ${error.line} is not valid TOML (${cause}). Mend that line: text goes in straight quotes, as in key = "text".\n${error.codeblock.trimEnd()}`,
    );
  }
}

function keyPath(path: readonly PropertyKey[]): string {
  return path
    .map((key) =>
      typeof key === 'number' ? `[${key}]` : /^[\w-]+$/.test(String(key)) ? `.${String(key)}` : `."${String(key)}"`,
    )
    .join('')
    .slice(1);
}

function describeIssue(issue: z.core.$ZodIssue, schema: z.ZodType, hints: KeyHints): string[] {
  if (issue.code !== 'unrecognized_keys') {
    return [`${keyPath(issue.path)}: ${issue.message}. Correct the value.`];
  }
  const known = keysAt(schema, issue.path).join(', ');
  return issue.keys.map((key) => {
    const remedy = (issue.path.length === 0 && hints[key]) || `Remove it or use one of: ${known}.`;
    return `unknown key ${keyPath([...issue.path, key])}. ${remedy}`;
  });
}

interface SchemaNode {
  unwrap?: () => SchemaNode;
  shape?: Record<string, SchemaNode>;
  valueType?: SchemaNode;
}

function keysAt(schema: z.ZodType, path: readonly PropertyKey[]): string[] {
  // Unwrapping an array gives its element, so indexes need no step of their own.
  const bare = (node: SchemaNode | undefined): SchemaNode | undefined => (node?.unwrap ? bare(node.unwrap()) : node);
  const table = path
    .filter((key) => typeof key === 'string')
    .reduce((node, key) => bare(node?.valueType ?? node?.shape?.[key]), bare(schema as SchemaNode));
  return Object.keys(table?.shape ?? {});
}
