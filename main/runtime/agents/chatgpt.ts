import { z } from 'zod';
import { parseJson } from '#shared/text.ts';

// What Codex and OpenCode have in common on a ChatGPT login.

export const chatGptBaseUrl = 'https://chatgpt.com/backend-api/codex';
export const chatGptTokenUrl = 'https://auth.openai.com/oauth/token';
/** The public id under which both sign in. */
export const chatGptClientId = 'app_EMoamEEZ73f0CkXaXp7hrann';

const claimsSchema = z
  .object({
    exp: z.number(),
    'https://api.openai.com/auth': z
      .object({ chatgpt_account_id: z.string(), chatgpt_compute_residency: z.string() })
      .partial(),
  })
  .partial();

function claimsOf(token: string): z.infer<typeof claimsSchema> {
  return claimsSchema.safeParse(parseJson(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString())).data ?? {};
}

export function expiryOf(token: string): number | undefined {
  const { exp } = claimsOf(token);
  return exp && exp * 1000;
}

export function chatGptHeaders(token: string, accountId: string | null | undefined): Record<string, string> {
  const { chatgpt_account_id, chatgpt_compute_residency: residency } =
    claimsOf(token)['https://api.openai.com/auth'] ?? {};
  const account = accountId ?? chatgpt_account_id;
  return {
    ...(account && { 'chatgpt-account-id': account }),
    ...(residency && residency !== 'no_constraint' && { 'x-openai-internal-codex-residency': residency }),
  };
}
