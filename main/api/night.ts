import { deliver, testMessage } from '#main/services/runner/webhook.ts';
import { loadUserConfig, userConfigPath } from '#main/system/settings/load.ts';
import type { Handlers } from '#shared/api/contract.ts';
import type { NightSetup, WebhookTarget } from '#shared/api/night.ts';
import { BelayError } from '#shared/errors.ts';
import { defaultParallel, webhookOf, type Webhook } from '#shared/schemas/night.ts';
import type { Host } from './host.ts';

const targetOf = ({ url, format }: Webhook): WebhookTarget => ({ host: new URL(url).host, format });

function setup(): NightSetup {
  const { night = {} } = loadUserConfig();
  const webhook = webhookOf(night);
  return {
    parallel: night.parallel ?? defaultParallel,
    keep_awake: night.keep_awake ?? true,
    webhook: webhook && targetOf(webhook),
  };
}

export const handlers: Handlers<'night', Host> = {
  setup,

  async save(values) {
    const { editUserConfig } = await import('#main/system/settings/edit.ts');
    const given = Object.entries(values).filter(([, value]) => value !== undefined);
    editUserConfig((config) => {
      const all = [...new Map([...Object.entries(config.night ?? {}), ...given])];
      return { ...config, night: Object.fromEntries(all.filter(([, value]) => value !== null)) };
    });
    return setup();
  },

  async testWebhook(_, { signal }) {
    const webhook = webhookOf(loadUserConfig().night ?? {});
    if (!webhook)
      throw new BelayError(
        'bad_settings',
        `There is no webhook. Set \`webhook\` under [night] in ${userConfigPath()}.`,
      );
    const failure = await deliver(webhook, testMessage, { signal, waitsMs: [] });
    if (failure) throw new BelayError('environment', failure);
    return targetOf(webhook);
  },
};
