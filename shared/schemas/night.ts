import { z } from 'zod';

export const defaultParallel = 4;

export const webhookFormatSchema = z
  .string()
  .trim()
  .toLowerCase()
  .pipe(z.enum(['json', 'slack', 'discord', 'ntfy']));
export type WebhookFormat = z.infer<typeof webhookFormatSchema>;

/** `[night]` in `config.toml`. All of it acts outside the sandbox, so a repository can set none of it. */
export const nightSchema = z
  .strictObject({
    parallel: z.number().int().positive(),
    keep_awake: z.boolean(),
    webhook: z.url({ protocol: /^https?$/, error: 'expected a URL that starts with https:// or http://' }),
    webhook_format: webhookFormatSchema,
  })
  .partial();
export type Night = z.infer<typeof nightSchema>;

export interface Webhook {
  url: string;
  format: WebhookFormat;
}

export function webhookOf({ webhook: url, webhook_format }: Night): Webhook | null {
  if (!url) return null;
  return { url, format: webhook_format ?? guessFormat(new URL(url)) };
}

function guessFormat({ hostname, pathname }: URL): WebhookFormat {
  // Discord takes Slack's format too, at an address that ends in /slack.
  if (/(^|\.)discord(app)?\.com$/.test(hostname)) return /\/slack\/?$/.test(pathname) ? 'slack' : 'discord';
  if (hostname === 'hooks.slack.com') return 'slack';
  return hostname.startsWith('ntfy.') ? 'ntfy' : 'json';
}
