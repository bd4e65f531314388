import type * as acp from '@agentclientprotocol/sdk';
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, quote } from 'shell-quote';
import which from 'which';
import { makePrivateFolder } from '#main/system/files/folders.ts';
import { spawnReaped } from '#main/system/platform/processes.ts';
import { findGitBash } from '#main/system/platform/shell.ts';
import { messageOf } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';

// The agent asks to run `outside-sandbox 'COMMAND'`. If the user allows that, Belay runs COMMAND itself, and stores the
// result. The program of that name only prints a stored result, so nothing in the sandbox can start anything outside.

export const outsideProgram = 'outside-sandbox';

export function outsideScript(resultsFolder: string): string {
  return `for result in ${quote([resultsFolder])}/*/; do
  [ "$(cat "$result/command" 2>/dev/null)" = "$(printf %s "$*")" ] || continue
  cat "$result/output"
  exit "$(cat "$result/status")"
done
echo "Nothing was run. Call ${outsideProgram} 'COMMAND' with nothing before or after it, so that the user is asked." >&2
exit 126`;
}

/** Null unless the line is plain words, with nothing for a shell to expand or redirect. */
function wordsOf(line: string): string[] | null {
  try {
    const words = parse(line, (name) => ({ variable: name }));
    return words.every((word) => typeof word === 'string') ? words : null;
  } catch {
    return null;
  }
}

/** The command that a call asks to have run outside, if it does. */
export function outsideCommandIn({ rawInput, kind, title }: acp.ToolCallUpdate): string | null {
  // Gemini CLI gives a command only as the call's title.
  const given = (rawInput as { command?: unknown } | null | undefined)?.command ?? (kind === 'execute' && title);
  let words = typeof given === 'string' ? wordsOf(given) : Array.isArray(given) ? given.map(String) : null;
  // Codex names the shell too.
  if (words?.length === 3 && /(^|\/)(ba|z)?sh$/.test(words[0] ?? '') && /^-l?c$/.test(words[1] ?? ''))
    words = wordsOf(words[2] ?? '');
  const [program, command, ...more] = words ?? [];
  return program === outsideProgram && command && more.length === 0 ? command : null;
}

/** False if the user could not see all of it: it is too long, or has characters that hide or reorder others. */
export function canBeShown(command: string): boolean {
  return command.length <= limits.outsideCommandChars && !/[\p{Cc}\p{Cf}]/u.test(command.replace(/[\n\t]/g, ''));
}

export interface OutsideResult {
  output: string;
  status: number;
}

/** As the user, in their checkout and environment. Whatever it leaves running is ended with it. */
export async function runOutside(command: string, repo: string, signal: AbortSignal): Promise<OutsideResult> {
  const place = { cwd: repo, env: { ...process.env, PWD: repo } };
  let output = '';
  try {
    const child =
      process.platform === 'win32'
        ? spawn(findGitBash(which.sync('git', { all: true })).bash, ['-c', command], place)
        : spawnReaped(`(eval '${command.replaceAll("'", String.raw`'\''`)}')`, place);
    const kill = (): boolean => child.kill('SIGKILL');
    signal.addEventListener('abort', kill);
    child.stdin?.on('error', () => {}).end();
    for (const stream of [child.stdout, child.stderr])
      stream
        ?.setEncoding('utf8')
        .on('data', (text: string) => (output = (output + text).slice(-limits.agentTextChars)));
    const [code] = (await once(child, 'close')) as [number | null];
    signal.removeEventListener('abort', kill);
    return { output, status: code ?? 137 };
  } catch (error) {
    return { output: `${output}${messageOf(error)}\n`, status: 127 };
  }
}

/** Leaves a result for the agent's call to print, in place of any earlier one of that command. */
export function storeResult(resultsFolder: string, command: string, { output, status }: OutsideResult): void {
  const folder = makePrivateFolder(join(resultsFolder, createHash('sha256').update(command).digest('hex')));
  for (const [name, text] of Object.entries({ output, status: String(status), command }))
    writeFileSync(join(folder, name), text);
}
