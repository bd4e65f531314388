import { vendorNamed } from '#main/runtime/agents/adapters.ts';
import { loginInTerminal, loginVendorInTerminal, logOut } from '#main/runtime/agents/login.ts';
import { forgetKey } from '#main/system/store/keys.ts';
import { hostedProviders, vendorAgents } from '#shared/agents/providers.ts';

/** Runs the agent's own login on the user's terminal. Returns the providers that are signed in afterwards. */
export async function signIn(agent: string, args: string[]): Promise<string[]> {
  if (agent === 'opencode') return loginInTerminal(args);
  const vendor = vendorNamed(agent, 'sign in');
  await loginVendorInTerminal(vendor, args);
  return [vendorAgents[vendor.name].provider];
}

/** Forgets an agent's login, or the key that was pasted for a provider. `opencode` is both. */
export function signOut(name: string): void {
  const isProvider = Object.hasOwn(hostedProviders, name);
  if (isProvider) forgetKey(name);
  if (name === 'opencode') logOut(null);
  else if (!isProvider) logOut(vendorNamed(name, 'sign out'));
}
