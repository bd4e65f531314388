import type { ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { launchRemedy } from '#main/system/sandbox/remedies.ts';
import type { Sandbox } from '#main/system/sandbox/sandbox.ts';
import { advise } from '#shared/advice.ts';
import { BelayError } from '#shared/errors.ts';
import type { WorkspaceFolders } from './layout.ts';
import { gitPolicy } from './policies.ts';

// A request is a count, then that many words: a script and its arguments. The answer is the script's output, then its
// exit code and complaints between two marks that no file name can guess.
const serve = `
mark=$1 input=$2
exec 3>&1
while IFS= read -r -d '' count; do
  words=()
  while [ \${#words[@]} -lt "$count" ] && IFS= read -r -d '' word; do words+=("$word"); done
  [ \${#words[@]} -eq "$count" ] || exit
  [ -f "$input" ] && from=$input || from=/dev/null
  complaints=$(exec 2>&1 >&3 <"$from"; set -e -- "\${words[@]:1}"; eval "\${words[0]}")
  printf '%s%s %s%s' "$mark" "$?" "$complaints" "$mark"
done`;

const patienceMs = 10 * 60_000;

/** One sandboxed shell for all of Belay's git commands on a work tree, since a launch costs more than most of them. */
export class GitShell implements AsyncDisposable {
  readonly #sandbox: Sandbox;
  readonly #workspace: WorkspaceFolders;
  readonly #gitLfs: string | null;
  readonly #mark = randomBytes(16).toString('hex');
  #child: ChildProcess | null = null;
  #stamp = '';
  #queue: Promise<unknown> = Promise.resolve();

  constructor(sandbox: Sandbox, workspace: WorkspaceFolders, gitLfs: string | null) {
    this.#sandbox = sandbox;
    this.#workspace = workspace;
    this.#gitLfs = gitLfs;
  }

  /** Runs a bash script under `set -e`, and returns its output. */
  run(script: string, args: readonly string[] = [], input?: Buffer): Promise<string> {
    const result = this.#queue.then(() => this.#ask(script, args, input));
    this.#queue = result.catch(() => {});
    return result;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const child = this.#child;
    if (child?.kill('SIGKILL')) await once(child, 'close');
    this.#child = null;
  }

  /** A file that is replaced on the host drops out of a running sandbox, which then has to start again. */
  #stampOfMounts(): string {
    const stats = ['HEAD', 'config'].map((name) =>
      statSync(join(this.#workspace.gitDir, name), { throwIfNoEntry: false }),
    );
    return stats.map((it) => `${it?.ino} ${it?.ctimeMs}`).join();
  }

  get #inputFile(): string {
    return join(this.#workspace.index, 'input');
  }

  async #start(): Promise<ChildProcess> {
    const policy = gitPolicy(this.#workspace, this.#gitLfs);
    const child = await this.#sandbox.launch(policy, serve, { args: [this.#mark, this.#inputFile] });
    child.stdin?.on('error', () => {});
    for (const stream of [child.stdout, child.stderr]) stream?.setEncoding('utf8');
    return child.once('close', () => (this.#child = this.#child === child ? null : this.#child));
  }

  async #ask(script: string, args: readonly string[], input?: Buffer): Promise<string> {
    rmSync(this.#inputFile, { force: true });
    if (input) writeFileSync(this.#inputFile, input, { flag: 'wx' });
    const stamp = this.#stampOfMounts();
    if (stamp !== this.#stamp) await this[Symbol.asyncDispose]();
    this.#stamp = stamp;
    const child = (this.#child ??= await this.#start());
    child.stdin?.write([args.length + 1, script, ...args, ''].join('\0'));
    const { output, status } = await answerFrom(child, this.#mark);
    if (status.startsWith('0 ')) return output;
    const complaints = status.replace(/^\d+ /, '').trim().slice(-4000);
    if (/^bwrap: /m.test(complaints))
      throw new BelayError(
        'missing_wall',
        advise`The sandbox did not start: ${complaints}\n${launchRemedy(complaints)}`,
      );
    const cause = complaints || 'it was cut short.';
    throw new BelayError('environment', `git failed in the workspace ${this.#workspace.tree}: ${cause}`);
  }
}

function answerFrom(child: ChildProcess, mark: string): Promise<{ output: string; status: string }> {
  return new Promise((resolve) => {
    let [heard, end, lastWords] = ['', '', ''];
    const timer = setTimeout(() => child.kill('SIGKILL'), patienceMs);
    const finish = (output: string, status: string): void => {
      clearTimeout(timer);
      child.off('close', onClose).stdout?.off('data', onOutput);
      child.stderr?.off('data', onComplaint);
      resolve({ output, status });
    };
    const onOutput = (text: string): void => {
      heard += text;
      end = (end + text).slice(-mark.length);
      const [output = '', status = '', rest] = end === mark ? heard.split(mark) : [];
      if (rest !== undefined) finish(output, status);
    };
    const onComplaint = (text: string): string => (lastWords += text);
    const onClose = (): void => finish('', `1 ${lastWords}`);
    child.once('close', onClose).stdout?.on('data', onOutput);
    child.stderr?.on('data', onComplaint);
  });
}
