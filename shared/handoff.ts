export interface IssueSeed {
  kind: 'issue';
  title: string;
  motivation: string;
  evidence: string[];
  suggested_repo: string;
  suggested_tier: 'chore' | 'standard' | 'PRD';
}

export interface HypothesisSeed {
  kind: 'hypothesis';
  observation: string;
  evidence: string[];
  suggested_experiment: string;
}

/** Work that one mode hands to another. The schemas in `packs/handoffs` decide what is one. */
export type Seed = IssueSeed | HypothesisSeed;

export const seedKinds = ['issue', 'hypothesis'] as const;
