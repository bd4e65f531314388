import { once } from 'node:events';
import { constants } from 'node:os';
import { loadRole } from '#main/runtime/agents/role.ts';
import { selectAgent } from '#main/runtime/agents/select.ts';
import { openWorkspace } from '#main/runtime/workspace/open.ts';
import { agentPolicy, noNeeds, type AgentNeeds } from '#main/runtime/workspace/policies.ts';
import { claim } from '#main/runtime/workspace/pool.ts';
import { enterFolder, servicesForAgent } from '#main/runtime/workspace/services.ts';
import { resolveBase } from '#main/system/git/repository.ts';
import type { ProjectSettings } from '#main/system/settings/load.ts';
import { BelayError } from '#shared/errors.ts';
import { projectSettings } from './open.ts';

/** Runs a command on the user's terminal, in an idle workspace, inside the agent's sandbox. Returns its exit code. */
export async function execInSandbox(repo: string, command: string[], folder?: string): Promise<number> {
  const project = projectSettings(repo, folder);
  const base = await resolveBase(repo);
  const needs = agentNeeds(repo, project);
  await using workspace = await openWorkspace({ repo, project, commit: base.commit, tools: command, needs });
  const policy = agentPolicy(workspace, needs);

  claim(workspace.folders, null);
  await workspace.startFrom(base, null);
  using _blocked = workspace.sandbox.onBlockedHost((host) =>
    process.stderr.write(`belay: the sandbox blocked ${host}\n`),
  );
  const script = `${servicesForAgent(workspace, policy.hosts)}${enterFolder(workspace.folder)} && exec "$@"`;
  const child = await workspace.sandbox.launch(policy, script, {
    args: command,
    env: { TERM: process.env.TERM ?? 'dumb' },
    stdio: 'inherit',
  });
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals | null];
  if (child.overrun) process.stderr.write(`belay: the command was ended because ${child.overrun.reason}\n`);
  return code ?? 128 + (signal ? constants.signals[signal] : 0);
}

/** The agent's folders and hosts, without its credentials. The sandbox can be tried before any model is set up. */
function agentNeeds(repo: string, project: ProjectSettings): AgentNeeds {
  try {
    return { ...selectAgent({ repo, project, role: loadRole('implementer'), unbudgeted: true }).needs, env: {} };
  } catch (error) {
    if (error instanceof BelayError && error.code === 'missing_model') return noNeeds;
    throw error;
  }
}
