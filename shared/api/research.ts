import { z } from 'zod';
import type { Outlook } from '../autoresearch/rows.ts';
import { researchSpecSchema, type ResearchSpec } from '../autoresearch/spec.ts';
import { byProject, byRepo, takes } from './method.ts';

export interface Trial extends Outlook {
  values: number[];
  measure_ms: number;
  summary: string;
  warnings: string[];
}

const researchNameSchema = z
  .string()
  .trim()
  .regex(/^[\p{L}\p{N}_-]{1,60}$/u, 'expected letters, digits and dashes');

export const researchMethods = {
  list: takes(byProject).gives<{ name: string; spec: ResearchSpec }[]>(),
  /** Measures the unchanged code in the sandbox. Each score is also sent as progress, under the repository's path. */
  trial: takes(
    byProject.extend({ research: z.union([z.string(), researchSpecSchema]), base: z.string().optional() }),
  ).gives<Trial>(),
  cancelTrial: takes(byRepo).gives<void>(),
  /** Saved in the user's `config.toml`, so the repository is not modified. */
  save: takes(byProject.extend({ name: researchNameSchema, spec: researchSpecSchema })).gives<void>(),
  export: takes(z.object({ id: z.string(), file: z.enum(['results.tsv', 'chart.svg']) })).gives<string>(),
};
