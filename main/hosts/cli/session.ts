import type { Command } from 'commander';
import { existsSync } from 'node:fs';
import type { Host } from '#main/api/host.ts';
import { glance } from '#main/system/git/glance.ts';
import { fromLaunchDirectory } from '#main/system/platform/launch-directory.ts';
import { campaignExists } from '#main/system/store/campaign-folders.ts';
import { projectFolder } from '#main/system/store/home.ts';
import { createClient } from '#shared/api/client.ts';
import type { Api } from '#shared/api/contract.ts';
import { BelayError } from '#shared/errors.ts';
import { marked, narrate } from './terminal.ts';

export interface CommonOptions {
  repo?: string;
  json?: boolean;
}

const host: Host = {
  signal: new AbortController().signal,
  storedKeys: () => ({}),
  emit(event) {
    if (event.type === 'progress') narrate(event.line);
    if (event.type === 'rehearsal' && event.line.state !== 'running') {
      const { state, title, detail } = event.line;
      const tone = ({ ok: 'good', warning: 'warning', failed: 'bad' } as const)[state];
      process.stderr.write(`${marked({ tone, text: detail ? `${title}: ${detail}` : title }, process.stderr)}\n`);
    }
  },
};

/** The API that the window uses, served in this process, and loaded on first use. */
export const api: Api = createClient(async (...call) => (await import('#main/api/serve.ts')).serveApi(host)(...call));

export function subcommand(program: Command, usage: string, description: string): Command {
  return program
    .command(usage)
    .description(description)
    .option('--repo <dir>', 'the repository (default: the one around the current folder)')
    .option('--json', 'print one JSON document');
}

export async function repositoryOf({ repo = '.' }: CommonOptions): Promise<string> {
  return (await import('#main/system/git/repository.ts')).findRepository(repo);
}

/** Outside a repository, and with no --repo, commands about campaigns cover every project. */
export async function repositoryIfAny(options: CommonOptions): Promise<string | undefined> {
  const top = glance(fromLaunchDirectory(options.repo ?? '.'), ['rev-parse', '--show-toplevel']);
  if (top && existsSync(projectFolder(top))) return top;
  return repositoryOf(options).catch((error: unknown) => {
    if (options.repo === undefined && error instanceof BelayError) return undefined;
    throw error;
  });
}

/** An id as it is, or the newest campaign of the track with that name. */
export async function campaignId(wanted: string, options: CommonOptions): Promise<string> {
  if (campaignExists(wanted)) return wanted;
  const [repo, { campaigns }, { isDemoRepository }] = await Promise.all([
    repositoryIfAny(options),
    api.campaigns.list({}),
    import('#main/services/demo/project.ts'),
  ]);
  const named = campaigns.filter(({ name, status }) => name === wanted && status !== 'refused');
  // The demo makes a repository of its own, which is never the one that the user is standing in.
  const found =
    named.find((campaign) => !repo || campaign.repo === repo) ??
    named.find((campaign) => options.repo === undefined && isDemoRepository(campaign.repo));
  return found?.id ?? wanted;
}

export function print<T>({ json }: CommonOptions, value: T, asText: (value: T) => string): void {
  process.stdout.write(`${json ? JSON.stringify(value, null, 2) : asText(value)}\n`);
}
