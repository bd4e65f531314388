import { vendorNamed } from '#main/runtime/agents/adapters.ts';
import { loginInTerminal, loginVendorInTerminal, logOut } from '#main/runtime/agents/login.ts';
import { vendorAgents } from '#shared/agents/providers.ts';

/** Runs the agent's own login on the user's terminal. Returns the providers that are signed in afterwards. */
export async function signIn(agent: string, args: string[]): Promise<string[]> {
  if (agent === 'opencode') return loginInTerminal(args);
  const vendor = vendorNamed(agent, 'sign in');
  await loginVendorInTerminal(vendor, args);
  return [vendorAgents[vendor.name].provider];
}

export function signOut(agent: string): void {
  logOut(agent === 'opencode' ? null : vendorNamed(agent, 'sign out'));
}
