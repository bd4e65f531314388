import { readJson } from '#main/system/files/json.ts';
import { isVendorAgent } from '#shared/agents/providers.ts';
import type { AgentListing } from '#shared/api/models.ts';
import type { UserConfig } from '#shared/schemas/settings.ts';
import { loginFileSchema } from '../gateway/subscription.ts';
import { findAdapter, vendors } from './adapters.ts';
import { isSignedIn } from './login.ts';
import { loginsPath } from './providers.ts';
import { agentNames } from './select.ts';

export function listAgents(user: UserConfig): AgentListing[] {
  return agentNames(user).map((name) => {
    if (Object.hasOwn(user.agents ?? {}, name)) return { name, source: 'config', adapter: null, signed_in: false };
    if (!isVendorAgent(name)) {
      const signed_in = Object.keys(readJson(loginsPath(), loginFileSchema) ?? {}).length > 0;
      return { name, source: 'bundled', adapter: null, signed_in };
    }
    const vendor = vendors[name];
    const found = findAdapter(vendor);
    return {
      name,
      source: found && (found.pinned ? 'installed' : 'path'),
      adapter: `${vendor.adapter.package}@${vendor.adapter.version}`,
      signed_in: isSignedIn(vendor),
    };
  });
}
