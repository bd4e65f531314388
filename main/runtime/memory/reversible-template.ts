import Mustache, { type TemplateSpans } from 'mustache';
import { escapeRegExp } from '#shared/text.ts';

type Fields = Record<string, string | string[]>;

const oneLine = String.raw`([^\n]+)`;
const paragraphs = String.raw`([^]+?)`;

const standsAlone = (template: string, name: string): boolean => template.includes(`\n\n{{${name}}}\n\n`);

/** Text that an editor could alter, or that could pass for a heading or a quoted value, is written as a JSON string. */
function encode(text: string, mayBreakLines: boolean): string {
  const fragile = /^$|^["\s]|\s$|(?!\n)[\p{Cc}\p{Cs}]/u.test(text);
  const intrusive = mayBreakLines ? /^#/m.test(text) : text.includes('\n');
  return fragile || intrusive ? JSON.stringify(text) : text;
}

function decode(text: string): string {
  try {
    return text.startsWith('"') ? String(JSON.parse(text)) : text;
  } catch {
    // A person's own sentence that opens with a quotation.
    return text;
  }
}

/** Fills a Mustache template of values and lists, in such a way that `readBack` returns exactly these fields. */
export function fill(template: string, fields: Fields): string {
  const view = Object.entries(fields).map(([name, value]) => [
    name,
    Array.isArray(value) ? value.map((item) => encode(item, false)) : encode(value, standsAlone(template, name)),
  ]);
  return Mustache.render(template, Object.fromEntries(view), {}, { escape: String });
}

function itemPattern(spans: TemplateSpans, slot: string): string {
  return spans.map(([type, value]) => (type === 'text' ? escapeRegExp(value) : type === 'name' ? slot : '')).join('');
}

interface Slot {
  name: string;
  read: (text: string) => string | string[];
}

/** Null when the text was not made from this template. */
export function readBack(template: string, text: string): Fields | null {
  const slots: Slot[] = [];
  const parts = Mustache.parse(template).map(([type, name, , , children]) => {
    if (type === 'name') {
      slots.push({ name, read: decode });
      return standsAlone(template, name) ? paragraphs : oneLine;
    }
    if (type !== '#' || !Array.isArray(children)) return type === 'text' ? escapeRegExp(name) : '';
    const item = new RegExp(itemPattern(children, oneLine), 'g');
    slots.push({ name, read: (list) => [...list.matchAll(item)].map((match) => decode(match[1] ?? '')) });
    return `((?:${itemPattern(children, String.raw`[^\n]+`)})*)`;
  });
  const match = new RegExp(`^${parts.join('')}$`).exec(text);
  return match && Object.fromEntries(slots.map(({ name, read }, index) => [name, read(match[index + 1] ?? '')]));
}
