import { useState, type ReactNode } from 'react';
import type { ReviewedTask } from '#shared/api/review.ts';
import { slicesOf } from '#shared/policy/slices.ts';
import { plural } from '#shared/text.ts';
import { describeProof, evidenceLines, mutantTally } from '#shared/wording/evidence.ts';
import { EvidenceLines, type RenderPlace } from '../gates/EvidenceLines.tsx';
import { Disclosure } from '../ui/Disclosure.tsx';
import { LinkButton } from '../ui/LinkButton.tsx';
import { ProofMark } from '../ui/marks.tsx';
import { Sentence } from '../ui/states.tsx';

// The diff is below this list, and a long plan must not push it far away.
const firstRows = 6;

/** A row for each finished task or slice, which opens to its evidence. */
export function TaskProofs({ tasks, renderPlace }: { tasks: ReviewedTask[]; renderPlace: RenderPlace }): ReactNode {
  const [all, setAll] = useState(false);
  const slices = slicesOf(tasks.filter(({ proof }) => proof && proof !== 'manual'));
  const rest = all ? 0 : slices.slice(firstRows).flat().length;
  return (
    <div>
      {slices.slice(0, all ? undefined : firstRows).map((slice) => {
        const [first] = slice;
        const tally = mutantTally(first.evidence?.mutation.mutants ?? []);
        const lines = evidenceLines(slice);
        const summary = (
          <>
            <ProofMark task={first} />
            <span className="min-w-0 wrap-anywhere">
              <span className="text-soft tabular-nums">{slice.map(({ id }) => id).join(', ')}</span>{' '}
              <Sentence text={slice.map(({ title }) => title).join('; ')} />{' '}
              <span className="text-soft">
                · {first.proof}
                {tally && ` · mutants: ${tally}`}
              </span>
            </span>
          </>
        );
        return (
          <Disclosure key={first.id} summary={summary}>
            <EvidenceLines
              lines={first.evidence ? lines : [{ tone: 'plain', text: describeProof(first) }, ...lines]}
              renderPlace={renderPlace}
            />
          </Disclosure>
        );
      })}
      {rest > 0 && <LinkButton onClick={() => setAll(true)}>{plural(rest, 'more task')}</LinkButton>}
    </div>
  );
}
