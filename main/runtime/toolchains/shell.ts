// The shapes of the commands that detection writes. They are stored as text, so each can be taken apart again.

export const report = '"$BELAY_REPORT"';

export const teeToReport = (command: string): string => `set -o pipefail; ${command} | tee ${report}`;

export const quoted = (word: string): string => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

export const onlyFlags = (words: string): boolean => /^( (--|--?[\w.-]+(=\S+)?|--reporter tap))*$/.test(words);

/** Each word stays text, to the shell and to the runner. */
export function withWords(command: string, words: readonly string[]): string | null {
  if (words.length === 0 || words.some((word) => /^[-@]|[\n*?[\]{}]|::/.test(word))) return null;
  return [command, ...new Set(words.map(quoted))].join(' ');
}

const changeOfFolder = /^cd ('(?:[^']|'\\'')*'|[\w./-]+) \|\| exit; (.*)$/s;

export function inFolder(folder: string, command: string): string {
  const inner = folderOf(command);
  const whole = [folder, inner.folder].filter(Boolean).join('/');
  return whole ? `cd ${quoted(`./${whole}`)} || exit; ${inner.command}` : command;
}

export function folderOf(part: string): { folder: string; command: string } {
  const [, word = '', command = part] = changeOfFolder.exec(part) ?? [];
  return {
    folder: word
      .replace(/^'(.*)'$/s, '$1')
      .replaceAll(`'\\''`, "'")
      .replace(/^\.\//, ''),
    command,
  };
}

/** Runs every part whatever the others do, each with a report of its own. */
export function joinParts(parts: readonly string[]): string | null {
  if (parts.length <= 1) return parts[0] ?? null;
  const steps = parts.map((part, index) => `(BELAY_REPORT+=.${index + 1}; ${part}) || failed=$?; `);
  return `failed=0; ${steps.join('')}exit $failed`;
}

export function partsOf(command: string): string[] {
  const parts = [...command.matchAll(/\(BELAY_REPORT\+=\.\d+; (.*?)\) \|\| failed=\$\?; /gs)].map(([, it = '']) => it);
  return joinParts(parts) === command ? parts : [command];
}

const wrapped =
  /^((?:set -o pipefail; )?(?:\w+=(?:"(?:[^"\\]|\\.)*"|[\w./:-]*) )*)([^;&|<>`()\n]+?)( \| tee "\$BELAY_REPORT")?$/;

// A threshold on coverage would fail any part of the suite.
export const needsWholeSuite = /--(cov|workspaces?|recursive|all|shard)\b(?!-features)|--coverage/;

/** Rewrites the one program in a command, and keeps the variables before it and the `tee` after it. */
export async function rewriteProgram(
  whole: string,
  rewrite: (command: string) => Promise<string | null> | string | null,
): Promise<string | null> {
  const [, before = '', command = '', after = ''] = wrapped.exec(whole.trim()) ?? [];
  const rewritten = command && !needsWholeSuite.test(command) && (await rewrite(command));
  return rewritten ? before + rewritten + after : null;
}
