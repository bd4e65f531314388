/** A value that must not be stored, sent or committed. */
export interface Secret {
  /** Where it is from, in words that may be shown: "API_KEY in .env". */
  name: string;
  value: string | Buffer;
}

const mark = '[redacted]';
export const shortestSecret = 6;
// Fewer characters of base64 turn up by chance in a large file.
const shortestEncoding = 8;

/** The ways in which a program may write a value: as it is, escaped for JSON or a URL, in hex and in base64. */
export function spellingsOf({ value }: Pick<Secret, 'value'>): string[] {
  const bytes = Buffer.from(value);
  // Inside a longer text it starts at one of three offsets, and its first and last characters depend on its neighbours.
  const inside = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString('base64')
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  const base64 = [bytes.toString('base64'), ...inside].filter(({ length }) => length >= shortestEncoding);
  const plain =
    typeof value === 'string'
      ? [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(bytes.toString())]
      : [value.toString('latin1')];
  const forUrls = base64.map((text) => text.replaceAll('+', '-').replaceAll('/', '_'));
  return [...new Set([...plain, bytes.toString('hex'), ...base64, ...forUrls])];
}

/** For `redact`. The longest come first, so that a URL goes whole and not only its password. */
export function allSpellings(secrets: readonly Secret[]): string[] {
  return [...new Set(secrets.flatMap(spellingsOf))].toSorted((a, b) => b.length - a.length);
}

/** `base64` and PEM break their lines, YAML indents them, and JSON escapes the breaks. */
const lineBreak = String.raw`(?:\r?\n[ \t]*|\\n)`;
const breakInsideBase64 = new RegExp(String.raw`(?<=[\w+/-]{40})${lineBreak}(?=[\w+/=-])`, 'g');

function unwrapped(text: string): string {
  return text.includes('\n') || text.includes('\\n') ? text.replace(breakInsideBase64, '') : text;
}

function acrossLines(spelling: string): RegExp {
  return new RegExp(
    spelling
      .split('')
      .map((it) => (it === '+' ? '\\+' : it))
      .join(`${lineBreak}?`),
    'g',
  );
}

export function redact(text: string, spellings: readonly string[]): string {
  if (spellings.length === 0) return text;
  const joined = unwrapped(text);
  return spellings.reduce((rest, spelling) => {
    if (spelling.length < shortestSecret) return rest;
    const mayBeWrapped = joined !== text && /^[\w+/=-]+$/.test(spelling) && joined.includes(spelling);
    return rest.replaceAll(mayBeWrapped ? acrossLines(spelling) : spelling, mark);
  }, text);
}

/** A copy of plain data with its texts redacted: all of them, or those that lie under one of `keys`. */
export function redactData<T>(data: T, spellings: readonly string[], keys?: ReadonlySet<string>): T {
  if (spellings.length === 0) return data;
  const walk = (value: unknown, inside: boolean): unknown => {
    if (typeof value === 'string') return inside ? redact(value, spellings) : value;
    if (Array.isArray(value)) return value.map((item) => walk(item, inside));
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, walk(item, inside || !!keys?.has(key))]),
    );
  };
  return walk(data, !keys) as T;
}

/** The length of the longest end of `text` that could go on to become a secret. */
export function unfinishedSecret(text: string, spellings: readonly string[]): number {
  return spellings.reduce((longest, spelling) => {
    const first = spelling.charAt(0);
    let at = text.indexOf(first, Math.max(0, text.length - spelling.length + 1));
    while (first && at >= 0 && !spelling.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
    return first && at >= 0 ? Math.max(longest, text.length - at) : longest;
  }, 0);
}

/** As `redact`, for a text whose start was cut off, perhaps in the middle of a secret. */
export function redactTail(text: string, spellings: readonly string[]): string {
  const remnant = spellings.reduce((longest, spelling) => {
    let length = Math.min(text.length, spelling.length - 1);
    while (length > longest && !spelling.endsWith(text.slice(0, length))) length--;
    return Math.max(longest, length);
  }, 0);
  return redact(text.slice(remnant), spellings);
}

/** Redacts text that arrives in pieces, which may split a secret. */
export class RedactingStream {
  readonly #spellings: readonly string[];
  readonly #pass: (text: string) => void;
  #held = '';

  constructor(spellings: readonly string[], pass: (text: string) => void) {
    this.#spellings = spellings;
    this.#pass = pass;
  }

  write(piece: string): void {
    const text = this.#held + piece;
    let cut = text.length - unfinishedSecret(text, this.#spellings);
    // What might begin one secret may be the end of another, which has to stay whole.
    const splits = (at: number): boolean =>
      this.#spellings.some((it) => text.slice(Math.max(0, at - it.length + 1), at + it.length - 1).includes(it));
    while (cut > 0 && cut < text.length && splits(cut)) cut--;
    this.#held = text.slice(cut);
    if (cut > 0) this.#pass(redact(text.slice(0, cut), this.#spellings));
  }

  end(): void {
    if (this.#held) this.#pass(redact(this.#held, this.#spellings));
    this.#held = '';
  }
}

/** Searches files' bytes, read as Latin-1, for known secrets. */
export class SecretFinder {
  readonly #wanted: { secret: Secret; spellings: string[] }[];

  constructor(secrets: readonly Secret[]) {
    this.#wanted = secrets.map((secret) => {
      const spellings = spellingsOf(secret);
      const asBytes = (text: string): string => Buffer.from(text).toString('latin1');
      return { secret, spellings: typeof secret.value === 'string' ? spellings.map(asBytes) : spellings };
    });
  }

  find(raw: string): Secret[] {
    if (this.#wanted.length === 0) return [];
    const texts = [...new Set([raw, unwrapped(raw)])];
    return this.#wanted.flatMap(({ secret, spellings }) =>
      spellings.some((spelling) => texts.some((text) => text.includes(spelling))) ? secret : [],
    );
  }
}
