import { z } from 'zod';
import { nightSchema, webhookFormatSchema, type WebhookFormat } from '../schemas/night.ts';
import { takes } from './method.ts';

/** A webhook's URL is its password, so only its host is ever handed out. */
export interface WebhookTarget {
  host: string;
  format: WebhookFormat;
}

export interface NightSetup {
  parallel: number;
  keep_awake: boolean;
  webhook: WebhookTarget | null;
}

export const nightMethods = {
  setup: takes(z.object({})).gives<NightSetup>(),
  /** Changes the keys that are given. Null removes one. */
  save: takes(
    nightSchema.extend({
      parallel: nightSchema.shape.parallel.nullable(),
      webhook: nightSchema.shape.webhook.nullable(),
      webhook_format: webhookFormatSchema.nullish(),
    }),
  ).gives<NightSetup>(),
  testWebhook: takes(z.object({})).gives<WebhookTarget>(),
};
