import type { AgentFailure } from './failure.ts';
import type { AgentProfile } from './profile.ts';

/** What went wrong with an agent, and what the user can do about it. */
export function remedyFor({ name, builtIn, home }: AgentProfile, { kind, retryAt }: AgentFailure): string {
  const signIn = builtIn
    ? `run \`belay login ${name}\``
    : `its \`env\` in [agents.${name}], which \`belay login\` does not cover`;
  const login = home?.login
    ? `Belay’s login for ${name} is lost: it has expired or was revoked. Your own is untouched. Run \`belay login ${name}\`.`
    : `The model refused the key or login. Check it, or ${signIn}.`;
  const lifts = retryAt ? `lifts at ${new Date(retryAt).toLocaleString()}` : 'has not lifted';
  return {
    login,
    stale_login: login,
    billing: 'The account has no credit left. Top it up.',
    process: 'The agent’s program fails. Mend its command or its installation, until `belay doctor` passes.',
    runaway:
      'The agent’s sandbox keeps going past a limit. Give it a --hint, or more room: free disk, or a higher `memory_gb` in config.toml.',
    cut_short: 'The model keeps stopping before it does anything. Reword or split the task, or give a --hint.',
    repetition: 'The agent keeps going round in a circle. Give it a --hint.',
    provider: 'The model’s provider answers with an error. Check the model’s name, and that its server is up.',
    outage: 'The model’s provider is down or out of reach. Check its address, or wait until it is back.',
    rate_limit: `The model’s usage limit ${lifts}. Wait for that, or set a \`fallback\` agent.`,
  }[kind];
}
