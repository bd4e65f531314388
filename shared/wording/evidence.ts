import type { Attention, Place, ReviewedTask } from '../api/review.ts';
import type { Evidence, TriedMutant } from '../proof/evidence.ts';
import type { Opinion } from '../proof/opinion.ts';
import { listSome, shortHash } from '../text.ts';
import { proofWords } from './campaign.ts';
import type { Narration } from './narration.ts';

// What a proof rests on, in the words that the window, the terminal and the reports share.

export interface EvidenceLine extends Narration {
  /** A detail of the line above. */
  nested?: boolean;
  place?: Place;
}

/** What this task's proof means. It claims no more than was tried. */
export function describeProof({ proof, evidence }: Pick<ReviewedTask, 'proof' | 'evidence'>): string {
  if (!proof) return 'Not finished';
  if (proof !== 'proven' && proof !== 'checked') return proofWords[proof];
  if (!evidence)
    return `${proof === 'proven' ? 'Tests failed first, then passed' : proofWords.checked} (by the earlier rule)`;
  const caught = evidence.mutation.mutants.some(({ fate }) => fate === 'caught');
  return proof === 'proven' && !caught ? 'Tests fail without the code, and pass with it' : proofWords[proof];
}

export const kindWords: Record<Attention['kind'], string> = {
  changed_behaviour: 'Changed behaviour',
  test_edited: 'Test edited',
  test_removed: 'Test removed',
  test_skipped: 'Test skipped',
  test_setup: 'Test setup changed',
  suppression: 'Check turned off',
  runner_detection: 'Looks for the test runner',
  exposed_files: 'No longer ignored',
  secret: 'Likely secret',
  unaccounted: 'Unexplained failure',
  unmet_criterion: 'Not met, in a model’s opinion',
  finding: 'A model’s finding',
  warning: 'The agent warns',
  score: 'Doubtful score',
  manual: proofWords.manual,
  claimed: proofWords.claimed,
  blocked: proofWords.blocked,
};

/** Only experiments and the branch itself have no proof. */
export function ownerWords({ task, proof }: Attention): string {
  return task === '' ? 'The whole branch' : `${proof ? 'Task' : 'Experiment'} ${task}`;
}

/** It names the commit whose line it means, unless that is the `tip`. */
export function placeWords({ path, line, commit }: Place, tip: string | undefined): string {
  if (line === undefined) return path;
  return `${path}:${line}${commit && commit !== tip ? ` at ${shortHash(commit)}` : ''}`;
}

export function placeOf({ path, line, commit }: Attention): Place | undefined {
  return path === undefined ? undefined : { path, line, commit };
}

export function doubtLine(doubt: Attention): EvidenceLine {
  const text = `${ownerWords(doubt)}. ${kindWords[doubt.kind]}: ${doubt.text}`;
  return { tone: 'warning', text, place: placeOf(doubt) };
}

export function lineWords({ text, place }: EvidenceLine, tip: string | undefined): string {
  return place ? `${text} (${placeWords(place, tip)})` : text;
}

export function mutantWords({ fate, description, test }: TriedMutant): string {
  if (fate === 'caught') return `Mutant caught${test ? ` by “${test}”` : ''}: ${description}`;
  return `Mutant ${fate === 'survived' ? fate : 'did not build, crashed, timed out or failed only older tests'}: ${description}`;
}

/** Empty when there are none. */
export function mutantTally(mutants: readonly TriedMutant[]): string {
  return (['caught', 'survived', 'inconclusive'] as const)
    .flatMap((fate) => {
      const count = mutants.filter((mutant) => mutant.fate === fate).length;
      return count > 0 ? `${count} ${fate}` : [];
    })
    .join(', ');
}

function mutationLines({ mutation: { mutants, note } }: Evidence, commit: string | null): EvidenceLine[] {
  if (mutants.length === 0) return note ? [{ tone: 'plain', text: note }] : [];
  const survivors = mutants.filter(({ fate }) => fate === 'survived');
  const caught = mutants.some(({ fate }) => fate === 'caught');
  return [
    {
      tone: survivors.length > 0 ? 'warning' : caught ? 'good' : 'plain',
      text: `Planted faults (mutants): ${mutantTally(mutants)}.${note ? ` ${note}` : ''}`,
    },
    ...survivors.map((mutant): EvidenceLine => ({
      tone: 'plain',
      nested: true,
      text: mutantWords(mutant),
      place: { path: mutant.path, line: mutant.line, commit },
    })),
  ];
}

function opinionLines(opinion: Opinion | null): EvidenceLine[] {
  if (!opinion) return [{ tone: 'plain', text: 'No second opinion.' }];
  return [
    { tone: 'plain', text: 'Second opinion, a model’s word:' },
    ...opinion.criteria.map(({ text, met, test }): EvidenceLine => ({
      tone: met ? 'good' : 'warning',
      nested: true,
      text: `${met ? 'Met' : 'Not met'}: ${text} (${test ? `test: ${test}` : 'no test'})`,
    })),
  ];
}

function measuredLines(evidence: Evidence, commit: string | null): EvidenceLine[] {
  const { reason, exitCodesOnly, excused, excusedCount, opinion } = evidence;
  const said = (text: string): EvidenceLine[] => [{ tone: 'plain', text }];
  return [
    ...said(reason),
    ...mutationLines(evidence, commit),
    ...(exitCodesOnly ? said('There was no report of single tests, so exit codes decided.') : []),
    ...(excused.length > 0
      ? said(`Excused, since they failed before any work: ${listSome(excused, Infinity, excusedCount)}`)
      : []),
    ...opinionLines(opinion),
  ];
}

/** The evidence that a slice's tasks share, and then what the agent said of each. Doubts are listed apart. */
export function evidenceLines(slice: readonly ReviewedTask[]): EvidenceLine[] {
  const [first] = slice;
  return [
    ...(first?.evidence ? measuredLines(first.evidence, first.commit) : []),
    ...slice.flatMap(({ id, note }): EvidenceLine[] => {
      const about = slice.length > 1 ? ` on task ${id}` : '';
      return note ? [{ tone: 'plain', text: `The agent’s word${about}: ${note}` }] : [];
    }),
  ];
}
