export interface HostedProvider {
  label: string;
  keyVariable: string;
  hosts: string[];
  suggestedModel: string;
}

/** The providers whose hosts Belay knows. Any other is described under `[providers]` in `config.toml`. */
export const hostedProviders: Record<string, HostedProvider> = {
  anthropic: {
    label: 'Anthropic',
    keyVariable: 'ANTHROPIC_API_KEY',
    hosts: ['api.anthropic.com'],
    suggestedModel: 'claude-sonnet-4-5',
  },
  openai: {
    label: 'OpenAI',
    keyVariable: 'OPENAI_API_KEY',
    hosts: ['api.openai.com', 'auth.openai.com', 'chatgpt.com'],
    suggestedModel: 'gpt-5',
  },
  google: {
    label: 'Google',
    keyVariable: 'GEMINI_API_KEY',
    hosts: ['generativelanguage.googleapis.com'],
    suggestedModel: 'gemini-2.5-pro',
  },
  openrouter: {
    label: 'OpenRouter',
    keyVariable: 'OPENROUTER_API_KEY',
    hosts: ['openrouter.ai'],
    suggestedModel: 'anthropic/claude-sonnet-4.5',
  },
  opencode: {
    label: 'OpenCode Zen',
    keyVariable: 'OPENCODE_API_KEY',
    hosts: ['opencode.ai'],
    suggestedModel: 'claude-sonnet-4-5',
  },
};

/** The variable through which the app hands a runner the key that it keeps in the OS's secret store. */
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
