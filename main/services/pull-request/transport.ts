import { git, type GitResult } from '#main/system/git/git.ts';
import { resolveRef } from '#main/system/git/refs.ts';
import { printable } from '#main/system/platform/printable.ts';
import { redact, spellingsOf } from '#main/system/secrets/redact.ts';
import { BelayError } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import { keepEnd } from '#shared/text.ts';
import type { Session } from '../forge/connect.ts';
import { tokenRemedy } from '../forge/token.ts';

/** A remote that exists for one command. The user's own may have several URLs, refspecs, or be a mirror. */
const remote = 'belay-forge';

const idsAtOnce = 100;
const forbidden = /error: 403|permission.* denied|not allowed/i;

/** How the user's git reaches a server. Belay's other git commands have no need of these. */
const networkVariables = /^GIT_(SSH|SSL_|ASKPASS|PROXY_|HTTP_|ALLOW_PROTOCOL)/;

// Git asks a helper only about the address that it is set for, after a redirect too.
const helper =
  '!f() { test "$1" != get || printf "username=%s\\npassword=%s\\n" "$BELAY_FORGE_USER" "$BELAY_FORGE_TOKEN"; }; f';

/** Git's own talk with one repository on a forge. */
export class Transport {
  readonly #repo: string;
  readonly #session: Session;
  readonly #url: string;

  constructor(repo: string, session: Session, url: string) {
    this.#repo = repo;
    this.#session = session;
    this.#url = url;
  }

  /** Null if there is no such branch. */
  async tipOf(branch: string): Promise<string | null> {
    const ref = `refs/heads/${branch}`;
    const { text } = await this.#require(['ls-remote', remote, ref]);
    const line = text.split('\n').find((it) => it.endsWith(`\t${ref}`));
    return line?.split('\t')[0] ?? null;
  }

  /** Fetches a branch into `ref`, and gives its tip. Null if there is no such branch. */
  async fetch(branch: string, ref: string): Promise<string | null> {
    const tip = await this.tipOf(branch);
    if (!tip || tip === (await resolveRef(this.#repo, ref))) return tip;
    const flags = ['--no-tags', '--no-prune', '--no-write-fetch-head'];
    const result = await this.#run(['fetch', ...flags, remote, `+refs/heads/${branch}:${ref}`]);
    const fetched = await resolveRef(this.#repo, ref);
    // Of two fetches at once, the second fails to move the ref.
    if (result.exitCode !== 0 && fetched !== tip) throw this.#explained(result);
    return fetched;
  }

  /** Moves one branch to `commit`, only if it is still at `over`. */
  async push(commit: string, branch: string, over: string | null): Promise<void> {
    const ref = `refs/heads/${branch}`;
    const flags = [
      '--porcelain',
      '--no-verify',
      '--no-follow-tags',
      '--recurse-submodules=no',
      `--force-with-lease=${ref}:${over ?? ''}`,
    ];
    const result = await this.#run(['push', ...flags, remote, `${commit}:${ref}`]);
    if (result.exitCode === 0) return;
    // The push may have arrived, and only its answer been lost.
    if ((await this.tipOf(branch).catch(() => null)) === commit) return;
    const { host } = this.#session.site;
    const said = `${result.stderr}\n${result.text}`;
    if (/\((stale info|fetch first)\)|cannot lock ref.* but expected/.test(said))
      throw new BelayError(
        'forge',
        `Someone pushed to ${branch} on ${host} just now, so Belay did not. Try again, and their commits are taken in.`,
      );
    if (/protected branch|branch .*is protected|GH006|GH013/i.test(said))
      throw this.#failure(
        `${branch} is protected on ${host}, and the push was refused. Ask whoever keeps the repository to let you push to it, or push to a fork.`,
        result,
      );
    throw /\[remote rejected\]/.test(said) && !forbidden.test(result.stderr)
      ? this.#failure(`${host} refused the push to ${branch}.`, result)
      : this.#explained(result);
  }

  /** No hook runs, and a hook is how git-lfs would have sent these. */
  async pushLargeFiles(ids: string[]): Promise<void> {
    for (let at = 0; at < ids.length; at += idsAtOnce)
      await this.#require(['lfs', 'push', '--object-id', remote, ...ids.slice(at, at + idsAtOnce)]);
  }

  async fetchLargeFiles(commit: string): Promise<void> {
    await this.#require(['lfs', 'fetch', remote, commit]);
  }

  async #require(args: string[]): Promise<GitResult> {
    const result = await this.#run(args);
    if (result.exitCode !== 0) throw this.#explained(result);
    return result;
  }

  async #run(args: string[]): Promise<GitResult> {
    const timeout = AbortSignal.timeout(limits.forgeGitMinutes * 60_000);
    const signal = AbortSignal.any([this.#session.signal, timeout]);
    try {
      return await git(this.#repo, args, { env: this.#environment(), expect: [1, 2, 128, 141], signal });
    } catch (error) {
      if (!signal.aborted) throw error;
      throw new BelayError(
        'forge',
        `Git’s connection to ${this.#session.site.host} took too long, and was ended. Nothing is lost, so try again.`,
      );
    }
  }

  /** Settings and the token go by variables, which other users cannot read, as they can a command line. */
  #environment(): Record<string, string> {
    const { site, token, forge } = this.#session;
    const { origin } = new URL(site.url);
    const signsIn = token !== null && URL.canParse(this.#url) && new URL(this.#url).origin === origin;
    const settings = [
      [`remote.${remote}.url`, signsIn ? origin + new URL(this.#url).pathname : this.#url],
      // An empty value clears a list: no push option asks the forge for more, and no other helper stores the token.
      ['push.pushOption', ''],
      ...(signsIn ? ['', helper].map((value) => [`credential.${origin}.helper`, value]) : []),
    ];
    return Object.fromEntries([
      ...Object.entries(process.env).filter(([name]) => networkVariables.test(name)),
      ['GIT_CONFIG_COUNT', String(settings.length)],
      ...settings.flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, key],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
      ...(signsIn ? Object.entries({ BELAY_FORGE_USER: forge.gitUser, BELAY_FORGE_TOKEN: token }) : []),
    ]) as Record<string, string>;
  }

  #explained(result: GitResult): BelayError {
    const { site } = this.#session;
    const { stderr } = result;
    if (/Permission denied \(|Host key verification/.test(stderr))
      return this.#failure(
        `Git could not sign in to ${site.host} over SSH. Check that \`git fetch\` works in ${this.#repo}.`,
        result,
      );
    if (/Authentication failed|could not read (Username|Password)|error: 401/.test(stderr))
      return this.#failure(
        `Git could not sign in to ${site.host}. Your token may have expired. ${tokenRemedy(site)}`,
        result,
      );
    if (forbidden.test(stderr))
      return this.#failure(
        `${site.host} does not let you do that with this repository. Check your token’s scopes, or fork it and add the fork as a remote.`,
        result,
      );
    return this.#failure(`Git’s connection to ${site.host} failed. Nothing is lost, so try again.`, result);
  }

  #failure(words: string, { stderr, text }: GitResult): BelayError {
    const { token } = this.#session;
    const said = redact(`${stderr}\n${text}`, token ? spellingsOf({ value: token }) : []).replace(
      /\/\/[^/\s@]+@/g,
      '//',
    );
    return new BelayError('forge', `${words}\n${keepEnd(printable(said).trim(), 1500)}`);
  }
}
