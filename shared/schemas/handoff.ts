import { oneLine, slug } from '../text.ts';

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

/** The mode whose inbox a seed waits in. */
export const receivers = { issue: 'autodev', hypothesis: 'autoresearch' } as const;
export type Receiver = (typeof receivers)[Seed['kind']];

export function seedTitle(seed: Seed): string {
  return oneLine(seed.kind === 'issue' ? seed.title : seed.observation);
}

/** A campaign's name, from its goal's title or else its first words. A rendered seed has one or the other. */
export function nameFromGoal(goal: string): string {
  const opening = /^# (.+)/.exec(goal)?.[1] ?? goal.replace(/^## .*\s+/, '');
  return slug(opening.toLowerCase().split(/\s+/).slice(0, 6).join(' '));
}
