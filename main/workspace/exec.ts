import { once } from 'node:events';
import { constants } from 'node:os';
import { BelayError } from '#shared/errors.ts';
import { loadCard } from '../agents/card.ts';
import { selectAgent } from '../agents/select.ts';
import { resolveBase } from '../git/repository.ts';
import { rehearseWalls, requireWalls } from '../sandbox/canary.ts';
import { agentPolicy, noNeeds, type AgentNeeds } from '../sandbox/policies.ts';
import { loadSettings, type ProjectSettings } from '../settings/load.ts';
import { claim } from './pool.ts';
import { openSite, startFromBase } from './site.ts';

/** Runs a command on the user's terminal, in an idle workspace, inside the agent's sandbox. Returns its exit code. */
export async function execInSandbox(repo: string, command: string[]): Promise<number> {
  const project = loadSettings(repo);
  const base = await resolveBase(repo);
  await using site = await openSite({ repo, project, commit: base.commit, tools: command });
  const policy = agentPolicy(site, agentNeeds(repo, project));
  requireWalls(await rehearseWalls(site.sandbox, policy, site.workspace));
  claim(site.workspace, null);
  await startFromBase(site, base, null);
  using _blocked = site.sandbox.onBlockedHost((host) => process.stderr.write(`belay: the sandbox blocked ${host}\n`));
  const child = await site.sandbox.launch(policy, 'exec "$@"', {
    args: command,
    env: { TERM: process.env.TERM ?? 'dumb' },
    stdio: 'inherit',
  });
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals | null];
  return code ?? 128 + (signal ? constants.signals[signal] : 0);
}

/** The agent's folders and hosts, without its credentials. The sandbox can be tried before any model is set up. */
function agentNeeds(repo: string, project: ProjectSettings): AgentNeeds {
  try {
    return { ...selectAgent({ repo, project, card: loadCard('implementer') }).needs, env: {} };
  } catch (error) {
    if (error instanceof BelayError && error.code === 'missing_model') return noNeeds;
    throw error;
  }
}
