import { installAdapter, vendorNamed } from '#main/runtime/agents/adapters.ts';
import { hostedModels } from '#main/runtime/agents/catalogue.ts';
import { listAgents } from '#main/runtime/agents/listing.ts';
import { loginInBrowser } from '#main/runtime/agents/login.ts';
import { UnusableModel } from '#main/runtime/agents/providers.ts';
import { loadRole } from '#main/runtime/agents/role.ts';
import { selectAgent } from '#main/runtime/agents/select.ts';
import { savedServers, servedModels, withServedModel } from '#main/runtime/agents/servers.ts';
import { closeIdleCopilots } from '#main/services/copilot/registry.ts';
import { projectKind } from '#main/services/project/kind.ts';
import { editUserConfig } from '#main/system/settings/edit.ts';
import { loadSettings, loadUserConfig } from '#main/system/settings/load.ts';
import type { Handlers } from '#shared/api/contract.ts';
import { toProblem } from '#shared/errors.ts';
import { dollarWarning } from '#shared/wording/agents.ts';
import { forDoor } from './door.ts';
import type { Host } from './host.ts';

function changeAgent(edit: Parameters<typeof editUserConfig>[0]): Promise<void> {
  editUserConfig(edit);
  return closeIdleCopilots();
}

export const handlers: Handlers<'models', Host> = {
  current({ repo }, host) {
    const project = loadSettings(repo);
    const { agent = 'opencode', model = null } = project.user;
    const [saved] = savedServers(project.user);
    const inUse = saved && model?.startsWith(`${saved.name}/`) ? model.slice(saved.name.length + 1) : null;
    const server = saved ? { baseUrl: saved.base_url, model: inUse } : null;
    const choices = { agent, agents: listAgents(project.user), server };
    const { fixedAgent } = projectKind(repo);
    if (fixedAgent) {
      const agents = listAgents({}).filter(({ name }) => name === fixedAgent.agent);
      return { ...fixedAgent, agents, server: null, warning: null, problem: null };
    }
    try {
      const profile = selectAgent({
        repo,
        project,
        role: loadRole('implementer'),
        env: { ...process.env, ...host.storedKeys() },
      });
      const warning = dollarWarning(profile, project.settings.limits);
      return { ...choices, model: profile.model, payer: profile.payer, problem: null, warning };
    } catch (error) {
      const { message } = forDoor(host, toProblem(error));
      return {
        ...choices,
        model,
        payer: null,
        problem: message,
        warning: error instanceof UnusableModel ? message : null,
      };
    }
  },

  agents: () => listAgents(loadUserConfig()),
  install: ({ agent }, host) => installAdapter(vendorNamed(agent, 'install'), host.signal),

  chooseAgent: ({ agent }) => changeAgent((config) => ({ ...config, agent })),

  chooseModel: ({ model, baseUrl, agent = 'opencode' }) =>
    changeAgent((config) => ({ ...(baseUrl ? withServedModel(config, model, baseUrl) : { ...config, model }), agent })),

  hosted: ({ provider, on }) => hostedModels(provider, on),
  served: ({ baseUrl }) => servedModels(loadUserConfig(), baseUrl),
  signIn: ({ provider }, host) => loginInBrowser(provider, (url) => host.emit({ type: 'sign_in', url }), host.signal),
};
