import { installAdapter, vendorNamed } from '#main/runtime/agents/adapters.ts';
import { hostedModels, servedModels } from '#main/runtime/agents/catalogue.ts';
import { listAgents } from '#main/runtime/agents/listing.ts';
import { loginInBrowser } from '#main/runtime/agents/login.ts';
import { UnusableModel } from '#main/runtime/agents/providers.ts';
import { loadRole } from '#main/runtime/agents/role.ts';
import { selectAgent } from '#main/runtime/agents/select.ts';
import { closeIdleCopilots } from '#main/services/copilot/registry.ts';
import { projectKind } from '#main/services/project/kind.ts';
import { editUserConfig } from '#main/system/settings/edit.ts';
import { loadSettings, loadUserConfig } from '#main/system/settings/load.ts';
import type { Handlers } from '#shared/api/contract.ts';
import { messageOf } from '#shared/errors.ts';
import type { ProviderSettings } from '#shared/schemas/settings.ts';
import { dollarWarning } from '#shared/wording/agents.ts';
import type { Host } from './host.ts';

function changeAgent(edit: Parameters<typeof editUserConfig>[0]): Promise<void> {
  editUserConfig(edit);
  return closeIdleCopilots();
}

/** What the user has written about a server holds for as long as its address does. */
function settingsFor(own: ProviderSettings | undefined, baseUrl: string): ProviderSettings | undefined {
  return own?.base_url === baseUrl ? own : undefined;
}

export const handlers: Handlers<'models', Host> = {
  current({ repo }, host) {
    const project = loadSettings(repo);
    const { agent = 'opencode', model = null } = project.user;
    const choices = { agent, agents: listAgents(project.user) };
    const { fixedAgent } = projectKind(repo);
    if (fixedAgent) {
      const agents = listAgents({}).filter(({ name }) => name === fixedAgent.agent);
      return { ...fixedAgent, agents, warning: null, problem: null };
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
      return {
        ...choices,
        model,
        payer: null,
        problem: messageOf(error),
        warning: error instanceof UnusableModel ? error.message : null,
      };
    }
  },

  agents: () => listAgents(loadUserConfig()),
  install: ({ agent }, host) => installAdapter(vendorNamed(agent, 'install'), host.signal),

  chooseAgent: ({ agent }) => changeAgent((config) => ({ ...config, agent })),

  chooseModel: ({ model, baseUrl, agent = 'opencode' }) =>
    changeAgent((config) => {
      const provider = model.slice(0, model.indexOf('/'));
      const providers = baseUrl
        ? {
            ...config.providers,
            [provider]: { ...settingsFor(config.providers?.[provider], baseUrl), base_url: baseUrl },
          }
        : config.providers;
      return { ...config, agent, model, providers };
    }),

  hosted: ({ provider, on }) => hostedModels(provider, on),
  served: ({ baseUrl }) => servedModels(baseUrl),
  signIn: ({ provider }, host) => loginInBrowser(provider, (url) => host.emit({ type: 'sign_in', url }), host.signal),
};
