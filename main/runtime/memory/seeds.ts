import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { withoutBom } from '#main/system/files/user-text.ts';
import { installed } from '#main/system/platform/installation.ts';
import { BelayError, messageOf } from '#shared/errors.ts';
import { seedKinds, type Seed } from '#shared/schemas/handoff.ts';
import { fill, readBack } from './reversible-template.ts';

const tidy = (text: string): string => `${withoutBom(text).replaceAll('\r\n', '\n').trim()}\n`;

function fromPack<T>(packsFolder: string, name: string, read: (text: string) => T): T {
  const path = join(packsFolder, 'handoffs', name);
  try {
    return read(tidy(readFileSync(path, 'utf8')));
  } catch (error) {
    throw new BelayError('bad_pack', `${path} cannot be used: ${messageOf(error)}. Mend or restore that file.`);
  }
}

const compiled = new Map<string, ValidateFunction<Seed>>();

function compile(schema: string): ValidateFunction<Seed> {
  const validate = compiled.get(schema) ?? new Ajv({ allErrors: true }).compile<Seed>(JSON.parse(schema));
  compiled.set(schema, validate);
  return validate;
}

function describe({ keyword, instancePath, params, message }: ErrorObject): string {
  if (keyword === 'required') return `/${params.missingProperty} is missing. Add it.`;
  if (keyword === 'additionalProperties') return `/${params.additionalProperty} is not allowed. Remove it.`;
  if (keyword === 'enum') return `${instancePath} must be one of: ${params.allowedValues.join(', ')}.`;
  if (keyword === 'uniqueItems') return `${instancePath} has the same entry twice. Remove one.`;
  if (keyword === 'pattern' && params.pattern === String.raw`\S`) return `${instancePath} is empty. Fill it in.`;
  return `${instancePath} ${message}.`;
}

const mostProblems = 10;

/** Checks the schema alone: whether the evidence exists depends on a repository. */
export function parseSeed(json: unknown, packsFolder = installed('packs')): Seed {
  const kind = seedKinds.find((it) => it === (json as { kind?: unknown } | null)?.kind);
  if (!kind) {
    const wanted = seedKinds.map((it) => `"${it}"`).join(' or ');
    throw new BelayError('bad_seed', `/kind must be ${wanted}, in one JSON object. (#/properties/kind/const)`);
  }
  const schema = `${kind}.schema.json`;
  const validate = fromPack(packsFolder, schema, compile);
  if (validate(json)) return json;
  const problems = (validate.errors ?? []).slice(0, mostProblems);
  throw new BelayError('bad_seed', problems.map((it) => `${describe(it)} (${schema}${it.schemaPath})`).join('\n'));
}

export function renderSeed(seed: Seed, packsFolder = installed('packs')): string {
  return fromPack(packsFolder, `${seed.kind}.md`, (template) => fill(template, { ...seed }));
}

export function readRenderedSeed(markdown: string, packsFolder = installed('packs')): Seed {
  for (const kind of seedKinds) {
    const fields = fromPack(packsFolder, `${kind}.md`, (template) => readBack(template, tidy(markdown)));
    if (fields) return parseSeed({ kind, ...fields }, packsFolder);
  }
  const templates = seedKinds.map((kind) => `handoffs/${kind}.md`).join(' or ');
  throw new BelayError('bad_seed', `This text does not follow ${templates}. Keep the template's headings, in order.`);
}
