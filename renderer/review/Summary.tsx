import type { ReactNode } from 'react';
import type { ReviewedTask } from '#shared/api/review.ts';
import { kept } from '#shared/autoresearch/state.ts';
import { leftToMerge } from '#shared/ledger/merges.ts';
import type { BranchCommit } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { needsAPerson } from '#shared/policy/attention.ts';
import { gateReceipts, movedYardsticks, reviewedTasks, yardsticksToShow } from '#shared/policy/review.ts';
import { formatDuration, plural, shortHash } from '#shared/text.ts';
import { proofWords, spendWords } from '#shared/wording/campaign.ts';
import { describeProof } from '#shared/wording/evidence.ts';
import { VerdictMark } from '../experiments/Chart.tsx';
import { ExperimentDetail } from '../experiments/ExperimentDetail.tsx';
import { Artifacts } from '../gates/Artifacts.tsx';
import { ReceiptLine, TaskEvidence } from '../gates/Evidence.tsx';
import type { RenderPlace } from '../gates/EvidenceLines.tsx';
import { Section } from '../ui/layout.tsx';
import { ProofMark, ToneMark } from '../ui/marks.tsx';
import { Sentence } from '../ui/states.tsx';
import { Checklist } from './Checklist.tsx';
import { TaskProofs } from './TaskProofs.tsx';
import type { Notes } from './notes.ts';

const frame = 'space-y-4 p-4 font-sans text-[13px] leading-5';

interface Props {
  state: CampaignState;
  notes: Notes;
  renderPlace: RenderPlace;
}

/** How many tasks have each proof. Those of one proof are counted apart where it means different things. */
function ProofCounts({ tasks }: { tasks: ReviewedTask[] }): ReactNode {
  return Object.keys(proofWords).flatMap((proof) => {
    const own = tasks.filter((task) => task.proof === proof);
    return [...new Map(own.map((task) => [describeProof(task), task]))].map(([words, task]) => (
      <li key={words} className="flex gap-2">
        <ProofMark task={task} />
        <span>
          <span className="font-medium">
            {own.filter((it) => describeProof(it) === words).length} {proof}
          </span>{' '}
          <span className="text-soft">{words}</span>
        </span>
      </li>
    ));
  });
}

function HandCommits({ commits }: { commits: BranchCommit[] }): ReactNode {
  const own = commits.filter(({ byHand }) => byHand);
  if (own.length === 0) return null;
  return (
    <Section title="Your commits">
      <ul className="space-y-1">
        {own.map(({ commit, subject }) => (
          <li key={commit} className="wrap-anywhere">
            <code>{shortHash(commit)}</code> {subject}
          </li>
        ))}
      </ul>
      <p className="text-xs text-soft">
        No task’s proof covers these. They land with the rest, once the gates pass on the result.
      </p>
    </Section>
  );
}

/** What is left for a person, what was proved, and what was only said. */
export function BranchSummary({ state, notes, renderPlace }: Props): ReactNode {
  const tasks = reviewedTasks(state);
  const open = tasks.filter(({ proof }) => proof === null).length;
  const left = tasks.filter((task) => leftToMerge(state).some(({ commit }) => commit === task.commit));
  const latest = state.receipts.findLast(({ artifacts }) => artifacts);
  return (
    <div className={frame}>
      <Checklist
        entries={needsAPerson(state)}
        yardsticks={yardsticksToShow(movedYardsticks(state), tasks)}
        notes={notes}
        renderPlace={renderPlace}
      />
      <HandCommits commits={state.commits} />
      <div className="grid grid-cols-2 gap-6">
        <Section title={state.research.spec ? 'Kept experiments' : 'Tasks by proof'}>
          <ul className="space-y-1">
            {kept(state.research).map(({ id, hypothesis, judged }) => (
              <li key={id} className="flex gap-2">
                <VerdictMark kind="keep" />
                <span className="min-w-0 wrap-anywhere">
                  <span className="line-clamp-2 font-medium">{hypothesis}</span>
                  <span className="text-soft">{judged?.reason}</span>
                </span>
              </li>
            ))}
            <ProofCounts tasks={tasks} />
            {left.length > 0 && (
              <li className="flex gap-2">
                <ToneMark tone="open" /> {left.length} of these not merged yet
              </li>
            )}
            {open > 0 && (
              <li className="flex gap-2">
                <ToneMark tone="open" /> {plural(open, 'task')} not finished
              </li>
            )}
          </ul>
          <p className="text-xs text-soft">
            {formatDuration(state.elapsedMs)} · {spendWords(state.spend)}
          </p>
        </Section>
        <Section title="Gates">
          <div>
            {gateReceipts(state).map((receipt) => (
              <ReceiptLine
                key={receipt.gate}
                id={state.start.id}
                receipt={receipt}
                text={`${receipt.gate}: ${receipt.reason}`}
              />
            ))}
          </div>
        </Section>
      </div>
      {latest?.artifacts && (
        <Section title="Screenshots and traces">
          <p className="text-xs text-soft">
            From the last run that left any: {latest.gate}, on tree <code>{shortHash(latest.tree)}</code>. Each receipt
            has its own.
          </p>
          <Artifacts id={state.start.id} artifacts={latest.artifacts} />
        </Section>
      )}
      {tasks.some(({ proof }) => proof && proof !== 'manual') && (
        <Section title="Evidence">
          <TaskProofs tasks={tasks} renderPlace={renderPlace} />
        </Section>
      )}
    </div>
  );
}

/** The plan's words for the tasks of one commit, its doubts, and what its proof rests on. */
export function CommitSummary({ state, commit, notes, renderPlace }: Props & { commit: string }): ReactNode {
  const tasks = state.work.tasks.filter((task) => task.commit === commit);
  const [first] = tasks;
  const red = state.receipts.findLast(
    ({ subject, gate, verdict }) => gate === 'red' && verdict === 'pass' && tasks.some(({ id }) => id === subject),
  );
  const failed = (first?.evidence ? first.evidence.failedBefore : red?.facts.names) ?? [];
  const unlisted = ((first?.evidence ? first.evidence.failedBeforeCount : red?.facts.failures) ?? 0) - failed.length;
  const experiment = kept(state.research).find((it) => it.commit === commit);
  const own = (id: string): boolean => tasks.some((task) => task.id === id);
  const byHand = <HandCommits commits={state.commits.filter((it) => it.commit === commit)} />;
  const checklist = (
    <Checklist
      entries={needsAPerson(state).filter((entry) => entry.commit === commit && entry.task !== '')}
      yardsticks={yardsticksToShow(
        movedYardsticks(state).filter(({ task }) => own(task)),
        reviewedTasks(state),
      )}
      notes={notes}
      renderPlace={renderPlace}
    />
  );
  if (experiment)
    return (
      <div className={frame}>
        {byHand}
        {checklist}
        <ExperimentDetail state={state} experiment={experiment} withPatch={false} />
      </div>
    );
  if (!first?.proof) return null;
  return (
    <div className={frame}>
      {byHand}
      {checklist}
      <Section title="From the plan">
        <p className="card px-3 py-2 wrap-anywhere whitespace-pre-wrap">
          <Sentence text={tasks.map(({ text }) => text.replace(/^\S+\s*\[.?\]\s*/, '')).join('\n')} />
        </p>
      </Section>
      <Section title={describeProof(first)}>
        <ul className="empty:hidden">
          {failed.map((name, index) => (
            <li key={index} className="flex gap-1">
              <ToneMark tone="bad" /> <span className="text-soft">→</span> <ToneMark tone="good" />{' '}
              <span className="min-w-0 pl-1 wrap-anywhere">{name}</span>
            </li>
          ))}
          {unlisted > 0 && <li className="text-soft">and {unlisted} more</li>}
        </ul>
        <div>
          <TaskEvidence state={state} task={first} renderPlace={renderPlace} />
        </div>
      </Section>
    </div>
  );
}
