export interface HostedProvider {
  label: string;
  keyVariable: string;
  baseUrl: string;
  /** The default, if the agent offers it with the user's key or login. */
  suggestedModel: string;
}

/** The providers whose addresses Belay knows. Any other is described under `[providers]` in `config.toml`. */
export const hostedProviders: Record<string, HostedProvider> = {
  anthropic: {
    label: 'Anthropic',
    keyVariable: 'ANTHROPIC_API_KEY',
    baseUrl: 'https://api.anthropic.com/v1',
    suggestedModel: 'claude-sonnet-4-5',
  },
  openai: {
    label: 'OpenAI',
    keyVariable: 'OPENAI_API_KEY',
    baseUrl: 'https://api.openai.com/v1',
    suggestedModel: 'gpt-5',
  },
  google: {
    label: 'Google',
    keyVariable: 'GEMINI_API_KEY',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta',
    suggestedModel: 'gemini-2.5-pro',
  },
  openrouter: {
    label: 'OpenRouter',
    keyVariable: 'OPENROUTER_API_KEY',
    baseUrl: 'https://openrouter.ai/api/v1',
    suggestedModel: 'anthropic/claude-sonnet-4.5',
  },
  opencode: {
    label: 'OpenCode Zen',
    keyVariable: 'OPENCODE_API_KEY',
    baseUrl: 'https://opencode.ai/inference',
    suggestedModel: 'claude-sonnet-4-5',
  },
};

/** The variable through which the app hands a runner a pasted key that no secret store could take. */
export function storedKeyVariable(provider: string): string {
  return `BELAY_KEY_${provider.toUpperCase().replace(/\W/g, '_')}`;
}

/** The agents that their model's makers ship, and the provider that each talks to unless it is given a server. */
export const vendorAgents = {
  claude: { label: 'Claude Code', provider: 'anthropic' },
  codex: { label: 'Codex', provider: 'openai' },
  gemini: { label: 'Gemini CLI', provider: 'google' },
} as const;
export type VendorName = keyof typeof vendorAgents;

export function isVendorAgent(name: string): name is VendorName {
  return Object.hasOwn(vendorAgents, name);
}

export function builtInAgentLabel(name: string): string {
  return isVendorAgent(name) ? vendorAgents[name].label : 'OpenCode';
}

export const builtInAgents = ['opencode', ...Object.keys(vendorAgents)];
