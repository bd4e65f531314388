import { basename } from 'node:path';
import { isMap, isScalar, parseDocument, stringify, type Document } from 'yaml';
import { z } from 'zod';
import { withoutBom } from '#main/system/files/user-text.ts';
import { BelayError } from '#shared/errors.ts';
import { cardKinds, cardStatuses, sources, type KnowledgeCard, type CardDraft } from '#shared/schemas/knowledge.ts';
import { oneLine } from '#shared/text.ts';
import { digest } from './digest.ts';

const word = <const T extends readonly [string, ...string[]]>(words: T): z.ZodType<T[number]> =>
  z.preprocess((it) => String(it).trim().toLowerCase(), z.enum(words, `expected one of: ${words.join(', ')}`));

/** A YAML list, or items with commas between them. */
const listOf = <T>(item: z.ZodType<T>): z.ZodType<T[]> =>
  z.preprocess(
    (it) =>
      typeof it === 'string'
        ? it
            .split(',')
            .map((part) => part.trim())
            .filter(Boolean)
        : it,
    z.array(item),
  );

const notANumber = 'expected a plain number, such as 1234.5';
const number = z.string(notANumber).transform(Number).pipe(z.number(notANumber));
const line = z.string('expected text. Put it in quotes').transform(oneLine);

const cardSchema = z.object({
  title: line.optional(),
  kind: word(cardKinds).default('lesson'),
  status: word(cardStatuses).default('proposed'),
  // Notes have a `source` of their own, such as an address.
  source: word(sources).catch('person'),
  edited: z.stringbool().catch(false),
  created: z.string().nullable().catch(null),
  tags: listOf(line).default([]),
  campaign: line.nullable().default(null),
  receipts: listOf(number).default([]),
  commits: listOf(line).default([]),
});

const resultSchema = z.object({
  metric: line,
  direction: word(['lower', 'higher']),
  baseline: number,
  best: number,
  interval: z.tuple([number, number], 'expected two numbers, as in [-3.5, -1.2]').nullable().default(null),
});

const frontMatter = /^\s*---[ \t]*\n([^]*?)^(?:---|\.\.\.)[ \t]*(?:\n|$(?![^]))/my;
const cardKey =
  /^[ \t]*["']?(kind["']?[ \t]*:[ \t]*["']?(lesson|result)|status["']?[ \t]*:[ \t]*["']?promoted)["']?[ \t]*(#.*)?$/im;

const plain = (text: string): string => withoutBom(text).replace(/\r\n?/g, '\n');

function split(text: string): { header: string; body: string } | null {
  frontMatter.lastIndex = 0;
  const [whole, header = ''] = frontMatter.exec(text) ?? [];
  return whole === undefined ? null : { header, body: text.slice(whole.length) };
}

/** A vault has other notes too. A card says `kind: lesson`, `kind: result` or `status: promoted` in its front matter. */
export function isMeantAsCard(opening: string): boolean {
  const text = plain(opening);
  return cardKey.test(split(text)?.header ?? /^---[^]*/m.exec(text)?.[0] ?? '');
}

function open(path: string, text: string): { document: Document; body: string } {
  const parts = split(plain(text));
  if (!parts) throw new BelayError('bad_card', `${path}: the front matter must come first, between two lines of ---.`);
  // Every value stays text, or a commit such as 12e4567 would become a number.
  const document = parseDocument(parts.header, { schema: 'failsafe' });
  const [error] = document.errors;
  if (!error) return { document, body: parts.body };
  const cause = error.message.replace(/ at line [^]*/, '');
  throw new BelayError(
    'bad_card',
    `${path}: line ${error.linePos?.[0].line} of the front matter is not valid YAML (${cause}). Text with a colon in it goes in quotes.`,
  );
}

function check<T>(path: string, schema: z.ZodType<T>, fields: Record<string, unknown>): T {
  const { data, error } = schema.safeParse(fields);
  if (!error) return data;
  const problems = error.issues.map(({ path: [key], message }) =>
    String(key) in fields ? `${String(key)}: ${message}.` : `${String(key)} is missing. Add it.`,
  );
  throw new BelayError('bad_card', `${path}: ${problems.join(' ')}`);
}

export function parseCard(path: string, text: string): KnowledgeCard {
  const { document, body: rest } = open(path, text);
  const fields = Object.fromEntries(
    Object.entries(document.toJS() ?? {}).flatMap(([key, value]) =>
      value === null || (typeof value === 'string' && ['', 'null', '~'].includes(value.trim()))
        ? []
        : [[key.toLowerCase(), value]],
    ),
  );
  const { title, ...facts } = check(path, cardSchema, fields);
  const body = rest.replace(/^\s*\n/, '').trimEnd();
  const heading = title ? null : /^# +(.+)\n*/.exec(body);
  return {
    ...facts,
    file: basename(path),
    version: digest(text),
    title: title || heading?.[1]?.trim() || basename(path).slice(0, -'.md'.length),
    body: body.slice(heading?.[0].length),
    result: facts.kind === 'result' ? check(path, resultSchema, fields) : null,
  };
}

const layout = { lineWidth: 0, flowCollectionPadding: false } as const;
const assemble = (header: string, body: string): string => `---\n${header}---\n\n${body.trimEnd()}\n`;

export function formatCard(draft: CardDraft, origin: Pick<KnowledgeCard, 'source' | 'campaign'>): string {
  const { title, kind, tags, receipts, commits, body } = draft;
  const fields = {
    title,
    kind,
    status: 'proposed',
    source: origin.source,
    created: new Date().toISOString(),
    tags,
    ...(draft.kind === 'result' && draft.result),
    campaign: origin.campaign,
    receipts,
    commits,
  };
  const given = Object.entries(fields).filter(([, it]) => (Array.isArray(it) ? it.length > 0 : it !== null));
  return assemble(stringify(Object.fromEntries(given), layout), body);
}

export type CardChanges = Partial<Pick<KnowledgeCard, 'title' | 'kind' | 'status' | 'edited' | 'tags' | 'body'>>;

/** Keeps the user's other keys, comments and line endings. */
export function changeCard(path: string, text: string, { body, ...fields }: CardChanges): string {
  const { document, body: before } = open(path, text);
  const keys = isMap(document.contents) ? document.contents.items.map(({ key }) => key) : [];
  for (const [name, value] of Object.entries(fields)) {
    const key = keys.find((it) => isScalar(it) && String(it.value).toLowerCase() === name) ?? name;
    if (Array.isArray(value) && value.length === 0) document.delete(key);
    else document.set(key, Array.isArray(value) ? value : String(value));
  }
  const header = document.toString(layout);
  const after = body === undefined ? `---\n${header}---\n${before}` : assemble(header, plain(body));
  return text.includes('\r\n') ? after.replaceAll('\n', '\r\n') : after;
}
