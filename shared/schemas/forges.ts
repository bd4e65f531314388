import { z } from 'zod';

const kindSchema = z.enum(['github', 'gitlab', 'gitea']);
export type ForgeKind = z.infer<typeof kindSchema>;

/** These need no entry in the settings. */
export const hostedForges: Record<string, ForgeKind> = { 'github.com': 'github', 'gitlab.com': 'gitlab' };

const forgeSchema = z
  .strictObject({
    kind: kindSchema,
    url: z
      .url({ protocol: /^https?$/ })
      .regex(/^[^@?#]*$/, 'expected the forge’s address alone, such as "https://git.example.com"'),
    token_env: z.string().regex(/^[A-Za-z_]\w*$/, 'expected the name of an environment variable'),
  })
  .partial();

/** By the host that a repository's remotes name. */
export const forgesSchema = z
  .record(z.string().regex(/^[\w.-]+(:\d{1,5})?$/, 'expected a host such as "git.example.com"'), forgeSchema)
  .superRefine((forges, context) => {
    for (const [host, { kind }] of Object.entries(forges))
      if (!kind && !Object.hasOwn(hostedForges, host.toLowerCase()))
        context.addIssue({ code: 'custom', path: [host, 'kind'], message: 'expected "github", "gitlab" or "gitea"' });
  });
