import type { Evidence, Mutation, TreeComparison, TriedMutant } from '#shared/proof/evidence.ts';
import { unmetCriteria, type Opinion } from '#shared/proof/opinion.ts';
import type { Settings } from '#shared/schemas/settings.ts';
import { plural } from '#shared/text.ts';
import { mutantsOff } from './mutate.ts';

export interface Judged {
  proof: 'proven' | 'checked';
  evidence: Evidence;
}

/** The proof of a change whose tests pass. `mutation` is null when mutants are turned off, or had nothing to add. */
export function weigh(
  trees: TreeComparison,
  mutation: Mutation | null,
  opinion: Opinion | null,
  { mutants }: Settings['proof'],
): Judged {
  const unmet = unmetCriteria(opinion).length;
  const obstacle =
    trees.obstacle ??
    (mutants > 0 ? weakness(trees, mutation?.mutants ?? []) : null) ??
    (unmet > 0 ? `A model’s second opinion finds ${unmet === 1 ? 'a criterion' : `${unmet} criteria`} unmet.` : null);
  const caught = mutation?.mutants.filter(({ fate }) => fate === 'caught').length ?? 0;
  const reason =
    obstacle ??
    `Its tests fail without its code and pass with it${caught > 0 ? `, and caught ${plural(caught, 'mutant')}` : ''}.`;
  const evidence = {
    ...trees,
    reason,
    opinion,
    mutation: mutation ?? (mutants > 0 ? { mutants: [], note: null } : mutantsOff),
  };
  return { proof: obstacle ? 'checked' : 'proven', evidence };
}

function weakness({ asserted }: TreeComparison, mutants: TriedMutant[]): string | null {
  if (mutants.some(({ fate }) => fate === 'caught')) return null;
  if (mutants.some(({ fate }) => fate === 'survived'))
    return 'Its tests caught none of the mutants that were planted in its code.';
  return asserted ? null : 'No mutant could be tried, and its tests failed no assertion without its code.';
}
