import { z } from 'zod';

export const defaultParallel = 4;

export const webhookFormatSchema = z
  .string()
  .trim()
  .toLowerCase()
  .pipe(z.enum(['json', 'slack', 'ntfy']));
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
  const { hostname } = new URL(url);
  const known = hostname === 'hooks.slack.com' ? 'slack' : hostname.startsWith('ntfy.') ? 'ntfy' : 'json';
  return { url, format: webhook_format ?? known };
}
