import { z } from 'zod';
import { hostedProviders } from '../agents/providers.ts';
import { researchSpecSchema } from '../autoresearch/spec.ts';
import { limits } from '../limits.ts';
import { forgesSchema } from './forges.ts';
import { nightSchema } from './night.ts';
import { slurmSchema } from './slurm.ts';

const text = z.string().trim().min(1);
const texts = z.array(text);
const count = z.number().int().positive();
const amount = z.number().positive();
const variableName = z.string().regex(/^[A-Za-z_]\w*$/, 'expected the name of an environment variable');
export const hostSchema = z
  .string()
  .toLowerCase()
  .regex(
    /^((\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)+|localhost)(:\d{1,5})?$/,
    'expected a host such as "api.example.com", "*.example.com" or "127.0.0.1:8080"',
  );

const servicesSchema = z.record(
  z.string().regex(/^[A-Za-z][\w-]*$/, 'expected a name of letters, digits, "-" and "_" that begins with a letter'),
  z.strictObject({ command: text, ready: text }),
);
export type Services = z.infer<typeof servicesSchema>;

/** `belay.toml`: only what runs inside the sandbox. */
export const projectFileSchema = z
  .strictObject({
    setup: z.string().trim(),
    test: z.string().trim(),
    quick_test: z.string().trim(),
    checks: texts,
    test_files: texts,
    lanes: count.max(limits.lanes),
    failcount: z
      .strictObject({ red_phase_threshold: count, green_phase_threshold: count, no_progress_minutes: amount })
      .partial(),
    limits: z
      .strictObject({
        hours: amount,
        command_minutes: amount,
        wait_minutes: amount,
        usd: amount,
        tokens: count,
        file_mb: amount,
        memory_gb: z.number().min(0.01),
      })
      .partial(),
    proof: z
      .strictObject({
        mutants: z.number().int().nonnegative().max(limits.mutants),
        mutant_minutes: amount,
        second_opinion: z.boolean(),
      })
      .partial(),
    services: servicesSchema,
    research: z.record(z.string(), researchSpecSchema),
  })
  .partial();
export type ProjectFile = z.infer<typeof projectFileSchema>;

const grantFields = { read: texts, hosts: z.array(hostSchema), env: z.array(variableName) };
export const projectGrantsSchema = z.strictObject({ ...grantFields, copy: texts, devices: texts }).partial();

const customAgentSchema = z
  .strictObject(grantFields)
  .partial()
  .extend({ command: texts.min(1) });
export type CustomAgent = z.infer<typeof customAgentSchema>;

const rate = z.number().nonnegative();
const providerSchema = z
  .strictObject({
    base_url: z.url({ protocol: /^https?$/ }),
    key_env: variableName,
    context: z.number().int().min(4096),
    price: z.strictObject({ input: rate, output: rate, cache_read: rate.optional(), cache_write: rate.optional() }),
    share_login: z.boolean(),
  })
  .partial();
export type ProviderSettings = z.infer<typeof providerSchema>;

const providersSchema = z.record(z.string(), providerSchema).superRefine((providers, context) => {
  for (const [name, { base_url }] of Object.entries(providers)) {
    if (!base_url && !Object.hasOwn(hostedProviders, name))
      context.addIssue({
        code: 'custom',
        path: [name, 'base_url'],
        message: 'expected the server’s address, such as "http://127.0.0.1:11434/v1"',
      });
  }
});

const standIn = z.union([text, z.strictObject({ agent: text, model: text.optional() })]);
const fallbackSchema = z.union(
  [standIn, z.array(standIn)],
  'expected an agent’s name, { agent, model }, or a list of those',
);

/** `$BELAY_HOME/config.toml`: whatever widens the sandbox or runs outside it. */
export const userConfigSchema = z
  .strictObject({
    agent: text,
    model: text,
    night: nightSchema,
    fallback: fallbackSchema,
    escalate: fallbackSchema,
    reviewer: z.union(standIn.options, 'expected an agent’s name, or { agent, model }'),
    agents: z.record(z.string(), customAgentSchema),
    providers: providersSchema,
    forges: forgesSchema,
    projects: z.record(
      z.string(),
      projectFileSchema
        .extend(projectGrantsSchema.shape)
        .extend({ knowledge: text.optional(), slurm: slurmSchema.optional() }),
    ),
  })
  .partial();
export type UserConfig = z.infer<typeof userConfigSchema>;

export type Grants = Required<z.infer<typeof projectGrantsSchema>>;

export const commandsSchema = z.object({
  setup: z.string().nullable(),
  test: z.string().nullable(),
  checks: z.array(z.string()),
});
export type Commands = z.infer<typeof commandsSchema>;

const defaultProof = { mutants: 12, mutant_minutes: 2, second_opinion: true };

/** Settings with defaults filled in, as a campaign snapshots them. A null command is detected; an empty one is off. */
export const settingsSchema = z.object({
  /** Where in the repository the project lies and its commands run, unless that is the top. */
  folder: z.string().optional(),
  commands: commandsSchema,
  services: servicesSchema.optional(),
  /** The user named neither `test` nor `checks`, so the baseline looks for linters and type checkers. */
  detect_checks: z.boolean().optional(),
  /** The user's own settings name one of the commands, so belay.toml cannot change it. */
  own_commands: z.boolean().optional(),
  quick_test: z.string().optional(),
  test_files: z.array(z.string()),
  /** Absent for one. */
  lanes: z.number().optional(),
  /** Who tries a stuck task afresh, in order, as a person would name them. */
  escalate: z.array(z.string()).optional(),
  failcount: z.object({
    red_phase_threshold: z.number(),
    green_phase_threshold: z.number(),
    no_progress_minutes: z.number(),
  }),
  limits: z.object({
    hours: z.number(),
    command_minutes: z.number().optional(),
    wait_minutes: z.number().optional(),
    file_mb: z.number().optional(),
    memory_gb: z.number().optional(),
    usd: z.number().optional(),
    tokens: z.number().optional(),
  }),
  proof: z
    .object({ mutants: z.number(), mutant_minutes: z.number(), second_opinion: z.boolean() })
    .default(defaultProof),
});
export type Settings = z.infer<typeof settingsSchema>;

export const defaultFileMb = 20;

const defaultTestFiles = [
  '**/{test,tests,__tests__,spec,e2e,testdata,__snapshots__,__mocks__}/**',
  '**/*.{test,spec,test-d}.*',
  '**/*{_test,_spec,-test}.*',
  '**/{test_*,conftest}.py',
  '**/{test,tests}.*',
];

/** Later files override earlier ones, key by key. */
export function resolveSettings(...files: ProjectFile[]): Settings {
  const flat: ProjectFile = Object.assign({}, ...files);
  const services: Services = Object.assign({}, ...files.map((file) => file.services));
  return {
    commands: { setup: flat.setup ?? null, test: flat.test ?? null, checks: flat.checks ?? [] },
    ...(Object.keys(services).length > 0 && { services }),
    ...(flat.test === undefined && !flat.checks && { detect_checks: true }),
    ...(flat.quick_test && { quick_test: flat.quick_test }),
    test_files: flat.test_files ?? defaultTestFiles,
    ...(flat.lanes && flat.lanes > 1 && { lanes: flat.lanes }),
    failcount: Object.assign(
      { red_phase_threshold: 3, green_phase_threshold: 3, no_progress_minutes: 30 },
      ...files.map((file) => file.failcount),
    ),
    limits: Object.assign({ hours: 8 }, ...files.map((file) => file.limits)),
    proof: Object.assign({ ...defaultProof }, ...files.map((file) => file.proof)),
  };
}
