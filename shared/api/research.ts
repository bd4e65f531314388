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

export interface SavedResearch {
  name: string;
  spec: ResearchSpec;
  /** It is in the user's `config.toml`, and not only in the repository's `belay.toml`. */
  own: boolean;
  /** The campaign whose branch alone has the benchmark's code. */
  unmerged?: string;
}

const byName = byProject.extend({ name: z.string().min(1).max(200) });

export const researchMethods = {
  list: takes(byProject).gives<SavedResearch[]>(),
  /** Measures the unchanged code in the sandbox. Each score is also sent as progress, under the repository's path. */
  trial: takes(
    byProject.extend({ research: z.union([z.string(), researchSpecSchema]), base: z.string().optional() }),
  ).gives<Trial>(),
  cancelTrial: takes(byRepo).gives<void>(),
  /** Saved in the user's `config.toml`, so the repository is not modified. */
  save: takes(byName.extend({ spec: researchSpecSchema })).gives<void>(),
  remove: takes(byName).gives<void>(),
  export: takes(z.object({ id: z.string(), file: z.enum(['results.tsv', 'chart.svg']) })).gives<string>(),
};
