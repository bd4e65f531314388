import type { Command } from 'commander';
import type { AgentListing } from '#shared/api/models.ts';
import { isVendorAgent, vendorAgents } from '#shared/agents/providers.ts';
import { helpGroups } from '../help-groups.ts';
import { api, print, subcommand, type CommonOptions } from '../session.ts';
import { columns } from '../terminal.ts';

export function addAgentCommands(program: Command): void {
  subcommand(program, 'agents', 'list the agents, and which are installed and signed in')
    .helpGroup(helpGroups.setUp)
    .action(async (options: CommonOptions) =>
      print(options, await api.models.agents({}), (agents) => columns(agents.map(agentRow))),
    );

  subcommand(program, 'install <agent>', 'install the pinned adapter of claude, codex or gemini, with your npm')
    .helpGroup(helpGroups.setUp)
    .action(async (agent: string, options: CommonOptions) => {
      if (isVendorAgent(agent)) process.stderr.write(`Installing ${vendorAgents[agent].label}, a few hundred MB…\n`);
      if (agent !== 'opencode') await api.models.install({ agent });
      const listing = (await api.models.agents({})).find(({ name }) => name === agent);
      print(options, listing, () => `${agent} is installed. Next: \`belay login ${agent}\`, or export its key.`);
    });

  subcommand(program, 'login <agent> [args...]', 'sign an agent in, in a home of Belay’s own')
    .helpGroup(helpGroups.setUp)
    .action(async (agent: string, args: string[], options: CommonOptions) =>
      print(
        options,
        { agent, providers: await api.terminal.signIn({ agent, args }) },
        ({ providers }) => `Signed in to: ${providers.join(', ') || 'nothing'}.`,
      ),
    );

  subcommand(program, 'logout <agent>', 'forget Belay’s login for an agent, or the key pasted for a provider')
    .helpGroup(helpGroups.setUp)
    .action(async (agent: string, options: CommonOptions) => {
      await api.terminal.signOut({ agent });
      print(
        options,
        { agent, providers: [] },
        () => `Belay keeps no ${isVendorAgent(agent) ? 'login' : 'login or key'} for ${agent} now.`,
      );
    });
}

function agentRow({ name, source, adapter, signed_in }: AgentListing): string[] {
  const sources = {
    bundled: 'comes with Belay',
    installed: `installed: ${adapter}`,
    path: 'found on your PATH',
    config: 'from config.toml',
  };
  return [name, source ? sources[source] : `not installed: \`belay install ${name}\``, signed_in ? 'signed in' : ''];
}
