import { withoutBom } from '#main/system/files/user-text.ts';
import { git, nulSeparated } from '#main/system/git/git.ts';
import { readText } from '#main/system/git/objects.ts';
import { hiddenLines } from '#main/system/tracks/hidden-lines.ts';
import type { ForgeKind } from '#shared/schemas/forges.ts';

// Belay's text stands between marks, so that an update leaves alone whatever people have written around it.

export type Parts = Record<'summary' | 'evidence', string>;

const name = 'pull_request_template';
const usual = [`.github/${name}`, name, `docs/${name}`];
const templatePaths: Record<ForgeKind, string[]> = {
  github: usual,
  gitea: [`.forgejo/${name}`, `.gitea/${name}`, ...usual],
  gitlab: ['.gitlab/merge_request_templates/default'],
};

/** Read from the forge's base, which the agent cannot have changed. Empty if there is none. */
export async function readTemplate(repo: string, base: string, kind: ForgeKind): Promise<string> {
  const folders = ['.', '.github/', '.gitea/', '.forgejo/', 'docs/', '.gitlab/merge_request_templates/'];
  const { text } = await git(repo, ['ls-tree', '-z', '--full-tree', base, '--', ...folders]);
  const files = nulSeparated(text).flatMap((entry) => /^100\d+ blob \w+\t(.*)$/s.exec(entry)?.[1] ?? []);
  const [path] = templatePaths[kind].flatMap((wanted) =>
    files.filter((file) => file.toLowerCase().replace(/\.(md|txt)$/, '') === wanted),
  );
  if (!path) return '';
  const template = withoutBom(await readText(repo, `${base}:${path}`)).replace(/\r\n?/g, '\n');
  return template.replace(/^---\n(?:\w+:.*\n|[ \t-].*\n)+?---\n/, '').trim();
}

const headings: Record<keyof Parts, RegExp> = {
  summary: /summary|descri|overview|what|\bchanges\b/i,
  evidence: /test|verif|valid|evidence/i,
};
const parts = ['summary', 'evidence'] as const;

const opening = (part: keyof Parts): string => `<!-- belay:${part} -->`;
const closing = (part: keyof Parts): string => `<!-- /belay:${part} -->`;
const marked = (part: keyof Parts, text: string): string =>
  [opening(part), text, closing(part)].filter(Boolean).join('\n\n');

/** Puts each part where it stood before, or else under the heading that asks for it, or else at the end. */
export function fillIn(text: string, contents: Parts): string {
  let body = text.replace(/\r\n?/g, '\n');
  for (const part of parts) if (!spanOf(body, part)) body = withPlaceFor(body, part);
  for (const part of parts) {
    const [start, end] = spanOf(body, part) ?? [0, 0];
    body = body.slice(0, start) + marked(part, contents[part]) + body.slice(end);
  }
  return body;
}

function spanOf(body: string, part: keyof Parts): [number, number] | null {
  const end = body.lastIndexOf(closing(part));
  const start = body.lastIndexOf(opening(part), end);
  return start === -1 || end === -1 ? null : [start, end + closing(part).length];
}

function withPlaceFor(body: string, part: keyof Parts): string {
  const isHidden = hiddenLines();
  const lines = body.split('\n');
  let inOurs = false;
  const titles = lines.flatMap((line, index) => {
    if (/^<!-- \/?belay:\w+ -->$/.test(line)) inOurs = !line.includes('/');
    return !isHidden(line) && !inOurs && /^ {0,3}#{1,6}\s/.test(line) ? index : [];
  });
  const fits = (line = ''): boolean =>
    headings[part].test(line) &&
    !/\b(types?|kind|checklist)\b/i.test(line) &&
    (part === 'evidence' || !headings.evidence.test(line));
  const own = titles.find((index) => fits(lines[index]));
  const at = titles.find((index) => own !== undefined && index > own) ?? lines.length;
  const around = [lines.slice(0, at).join('\n').trimEnd(), marked(part, ''), lines.slice(at).join('\n')];
  return around.filter(Boolean).join('\n\n');
}
