import type { ResearchSpec } from './spec.ts';

export const researchDefaults = { experiments: 50, plateau: 20, repeats: 12 };
export type Research = ResearchSpec & typeof researchDefaults;

export function withDefaults(spec: ResearchSpec): Research {
  const { experiments, plateau, repeats } = researchDefaults;
  return {
    ...spec,
    experiments: spec.experiments ?? experiments,
    plateau: spec.plateau ?? plateau,
    repeats: spec.repeats ?? repeats,
  };
}

/** The keys without which two scores cannot be compared. */
export const yardstickKeys = ['measure', 'metric', 'direction', 'pattern'] as const;
