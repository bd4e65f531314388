export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function keepStart(text: string, chars: number): string {
  return text.length <= chars ? text : `${text.slice(0, chars)}… [${plural(text.length - chars, 'character')} cut]`;
}

export function keepEnd(text: string, chars: number): string {
  return text.length <= chars ? text : `[earlier output cut] …${text.slice(-chars)}`;
}

export function lastLines(text: string, count: number): string {
  return text.trimEnd().split('\n').slice(-count).join('\n');
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** `total` is for items that are themselves a sample. */
export function listSome(items: readonly string[], most = 5, total = items.length): string {
  const rest = total - Math.min(most, items.length);
  return items.slice(0, most).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

export function shortHash(hash: string): string {
  return hash.slice(0, 7);
}

export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** A Markdown code block that its content cannot close. */
export function fenced(text: string, language = 'text'): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** A stranger's words for a prompt. They can close neither their code block nor the tag that the prompt puts round it. */
export function quoted(text: string): string {
  return fenced(text.replace(/<(?=\s*\/\s*(goal|specification|task)\b)/gi, '&lt;').replace(/`{20,}/g, '```'));
}

/** Text that stays on one line, and stays text, inside Markdown and its tables. */
export function escapeMarkdown(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\`*[\]<>|]/g, '\\$&');
}

/** For JavaScript's patterns and POSIX's extended ones alike. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

export function slug(text: string): string {
  const words = text.normalize('NFC').replace(/[^\p{L}\p{N}_-]+/gu, '-');
  return words.slice(0, 60).replace(/^-+|-+$/g, '') || 'track';
}

/** The name of the `number`th thing that wants this one. It stays short enough for `slug` to keep the number. */
export function numbered(name: string, number: number): string {
  return number === 1 ? name : `${slug(name).slice(0, 54).replace(/-+$/, '')}-${number}`;
}

export function formatBytes(bytes: number): string {
  if (bytes >= 1024 ** 3) return `${(bytes / 1024 ** 3).toFixed(1)} GB`;
  return bytes >= 1024 ** 2 ? `${Math.round(bytes / 1024 ** 2)} MB` : `${Math.ceil(bytes / 1024)} KB`;
}

/** Undefined when the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
