import { userConfigPath } from '#main/system/settings/load.ts';
import { advise, byDoor, type Advice } from '#shared/advice.ts';
import { isVendorAgent, vendorAgents } from '#shared/agents/providers.ts';
import { contextAdvice, toolCallAdvice } from '#shared/wording/agents.ts';
import { inSettings } from '#shared/wording/remedies.ts';
import type { AgentFailure } from './failure.ts';
import type { AgentProfile } from './profile.ts';

export function priceRemedy(agent: string, model: string | null): string {
  const provider = model?.split('/')[0] ?? (isVendorAgent(agent) ? vendorAgents[agent].provider : 'NAME');
  return `The limit in dollars cannot be enforced without the model’s price. Add price = { input = …, output = … }, in dollars for a million tokens, under [providers.${provider}] in ${userConfigPath()}. Or choose another model, or set \`tokens\` in place of \`usd\`.`;
}

/** What went wrong with an agent, and what the user can do about it. */
export function remedyFor({ name, builtIn, signedIn, model }: AgentProfile, { kind, retryAt }: AgentFailure): Advice {
  const signIn = builtIn
    ? inSettings(`run \`belay login ${name}\``, 'give another in Settings')
    : byDoor(
        `its \`env\` in [agents.${name}], which \`belay login\` does not cover`,
        `its \`env\` under [agents.${name}] in ${userConfigPath()}`,
      );
  const login = signedIn
    ? advise`Belay’s login for ${name} is lost: it has expired or was revoked. Your own is untouched. ${inSettings(`Run \`belay login ${name}\`.`, 'Sign in again, in Settings.')}`
    : advise`The model refused the key or login. Check it, or ${signIn}.`;
  const hint = byDoor('--hint', 'hint');
  const lifts = retryAt ? `lifts at ${new Date(retryAt).toLocaleString()}` : 'has not lifted';
  const remedy = {
    login,
    unpriced: priceRemedy(name, model),
    billing: 'The account has no credit left. Top it up.',
    process: advise`The agent’s program fails. Mend its command or its installation, until ${inSettings('`belay doctor`', 'the rehearsal in Settings')} passes.`,
    runaway: advise`The agent’s sandbox keeps going past a limit. Give it a ${hint}, or more room: free disk, or a higher \`memory_gb\` in config.toml.`,
    cut_short: advise`The model keeps stopping before it does anything. Reword or split the task, or give a ${hint}.`,
    repetition: advise`The agent keeps going round in a circle. Give it a ${hint}.`,
    context: contextAdvice,
    malformed: `The model keeps writing tool calls that cannot be read. ${toolCallAdvice}`,
    provider: 'The model’s provider answers with an error. Check the model’s name, and that its server is up.',
    outage: 'The model’s provider is down or out of reach. Check its address, or wait until it is back.',
    rate_limit: `The model’s usage limit ${lifts}. Wait for that, or set a \`fallback\` agent.`,
  }[kind];
  return advise`${remedy}`;
}
