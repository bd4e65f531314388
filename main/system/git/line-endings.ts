import { git } from './git.ts';
import { readText } from './objects.ts';

/** Text from the user's checkout, without the CRLF that their git put there and would take out again. */
export async function asCommitted(repo: string, commit: string, path: string, text: string): Promise<string> {
  if (!text.includes('\r\n') || (await readText(repo, `${commit}:${path}`)).includes('\r')) return text;
  const hash = async (filter: string): Promise<string> =>
    (await git(repo, ['hash-object', filter, '--stdin'], { input: text })).text;
  const [converted, plain] = await Promise.all([hash(`--path=${path}`), hash('--no-filters')]);
  return converted === plain ? text : text.replaceAll('\r\n', '\n');
}
