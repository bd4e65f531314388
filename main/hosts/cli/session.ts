import type { Command } from 'commander';
import { serveApi } from '#main/api/serve.ts';
import { createClient } from '#shared/api/client.ts';
import type { Api, ApiEvent } from '#shared/api/contract.ts';
import { narrate } from './terminal.ts';

export interface CommonOptions {
  repo?: string;
  json?: boolean;
}

/** The API, served in this process. `onEvent` gets the events of the calls that are made through the result. */
export function connect(onEvent: (event: ApiEvent) => void): Api {
  const { signal } = new AbortController();
  return createClient(serveApi({ signal, emit: onEvent, storedKeys: () => ({}), terminal: true }));
}

/** The API, with its progress printed on stderr. */
export const api = connect((event) => {
  if (event.type === 'progress') narrate(event.line);
  if (event.type === 'rehearsal' && event.line.state === 'running' && event.line.detail)
    narrate({ tone: 'plain', text: event.line.detail });
  if (event.type === 'rehearsal' && event.line.state !== 'running') {
    const { state, title, detail } = event.line;
    const tone = ({ ok: 'good', warning: 'warning', failed: 'bad' } as const)[state];
    narrate({ tone, text: detail ? `${title}: ${detail}` : title });
  }
});

export function subcommand(program: Command, usage: string, description: string): Command {
  return program
    .command(usage)
    .description(description)
    .option('--repo <dir>', 'the repository (default: the one around the current folder)')
    .option('--json', 'print one JSON document');
}

export function repositoryOf({ repo = '.' }: CommonOptions): Promise<string> {
  return api.projects.locate({ path: repo });
}

export function projectOf({ repo = '.' }: CommonOptions): Promise<{ repo: string; folder: string }> {
  return api.projects.locateProject({ path: repo });
}

/** Outside a repository, and with no --repo, commands about campaigns cover every project. */
export function repositoryIfAny({ repo }: CommonOptions): Promise<string | undefined> {
  return api.projects.locateIfAny({ path: repo });
}

/** An id as it is, or the newest campaign of the track with that name. */
export function campaignId(idOrName: string, { repo }: CommonOptions): Promise<string> {
  return api.campaigns.resolveId({ idOrName, folder: repo });
}

export async function announceInterrupted(): Promise<void> {
  for (const text of await api.campaigns.announceInterrupted({})) narrate({ tone: 'warning', text });
}

export function print<T>({ json }: CommonOptions, value: T, asText: (value: T) => string): void {
  process.stdout.write(`${json ? JSON.stringify(value, null, 2) : asText(value)}\n`);
}
