import { dirname } from 'node:path';
import { vi } from 'vitest';
import { serveApi } from '#main/api/serve.ts';
import { createClient } from '#shared/api/client.ts';
import { readLines, whenTrue, type Project } from './project.ts';

/** The panel's API, in this process. It stubs the project's variables, which the test has to unstub. */
export function apiOf(project: Project) {
  for (const [name, value] of Object.entries(project.env)) vi.stubEnv(name, value);
  return createClient(serveApi({ signal: new AbortController().signal, storedKeys: () => ({}), emit() {} }));
}

export async function whenEnded(project: Project, { id, ledger }) {
  await whenTrue(dirname(ledger), () => readLines(ledger).at(-1).type === 'ended');
  return (await project.belay('status', id)).json;
}
