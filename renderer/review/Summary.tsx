import type { ReactNode } from 'react';
import type { Proof } from '#shared/tasks/rows.ts';
import { kept } from '#shared/autoresearch/state.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { movedYardsticks, needsAPerson } from '#shared/policy/review.ts';
import { formatDuration, plural } from '#shared/text.ts';
import { proofWords, spendWords } from '#shared/wording/campaign.ts';
import { VerdictMark } from '../experiments/Chart.tsx';
import { ExperimentDetail } from '../experiments/ExperimentDetail.tsx';
import { ReceiptLine, TaskEvidence } from '../gates/Evidence.tsx';
import { Section } from '../ui/layout.tsx';
import { ProofMark, ToneMark } from '../ui/marks.tsx';
import { Sentence } from '../ui/states.tsx';
import type { Notes } from './store.ts';

const frame = 'space-y-4 p-4 font-sans text-[13px] leading-5';

/** What was proved, what was only said, and what is left for a person. */
export function BranchSummary({ state, notes }: { state: CampaignState; notes: Notes }): ReactNode {
  const { tasks } = state.work;
  const attention = needsAPerson(state);
  const yardsticks = movedYardsticks(state);
  const open = tasks.filter(({ proof }) => proof === null).length;
  const tick = (task: string, checked: boolean): void =>
    notes.change({ checked: [...notes.checked.filter((it) => it !== task), ...(checked ? [task] : [])] });
  return (
    <div className={frame}>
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
            {(Object.keys(proofWords) as Proof[]).map((proof) => {
              const count = tasks.filter((task) => task.proof === proof).length;
              return (
                count > 0 && (
                  <li key={proof} className="flex gap-2">
                    <ProofMark proof={proof} />
                    <span>
                      <span className="font-medium">
                        {count} {proof}
                      </span>{' '}
                      <span className="text-soft">{proofWords[proof]}</span>
                    </span>
                  </li>
                )
              );
            })}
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
            {Object.values(state.verdicts).map((receipt) => (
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
      {yardsticks.length > 0 && (
        <Section title="Moved yardsticks">
          {yardsticks.map(({ task, reason, moved }) => (
            <div key={task} className="flex gap-2 rounded-lg border border-warn/40 bg-warn/5 px-3 py-2">
              <ToneMark tone="warning" />
              <div className="min-w-0 wrap-anywhere">
                Task {task}, in the agent’s words: {reason}
                <p className="text-xs whitespace-pre-line text-soft">
                  {moved.join('\n') || 'Belay saw no change after the red gate.'}
                </p>
              </div>
            </div>
          ))}
        </Section>
      )}
      {attention.length > 0 && (
        <Section title="Needs a person">
          {attention.map(({ task, title, proof, note }) => (
            <label key={task} className="flex gap-2">
              <input
                type="checkbox"
                className="mt-[3px]"
                checked={notes.checked.includes(task)}
                onChange={({ target }) => tick(task, target.checked)}
              />
              <span className="min-w-0 wrap-anywhere">
                <Sentence text={title} />{' '}
                <span className="text-soft">
                  · {proofWords[proof]}
                  {note && `: “${note}”`}
                </span>
              </span>
            </label>
          ))}
        </Section>
      )}
    </div>
  );
}

/** The plan's words for the tasks of one commit, and the tests that failed and then passed. */
export function CommitSummary({ state, commit }: { state: CampaignState; commit: string }): ReactNode {
  const tasks = state.work.tasks.filter((task) => task.commit === commit);
  const [first] = tasks;
  const red = state.receipts.findLast(
    ({ subject, gate, verdict }) => gate === 'red' && verdict === 'pass' && tasks.some(({ id }) => id === subject),
  );
  const experiment = kept(state.research).find((it) => it.commit === commit);
  if (experiment)
    return (
      <div className={frame}>
        <ExperimentDetail state={state} experiment={experiment} withPatch={false} />
      </div>
    );
  if (!first?.proof) return null;
  return (
    <div className={frame}>
      <Section title="From the plan">
        <p className="card px-3 py-2 wrap-anywhere whitespace-pre-wrap">
          <Sentence text={tasks.map(({ text }) => text.replace(/^\S+\s*\[.?\]\s*/, '')).join('\n')} />
        </p>
      </Section>
      <Section title={proofWords[first.proof]}>
        <ul className="empty:hidden">
          {red?.facts.names?.map((name, index) => (
            <li key={index} className="flex gap-1">
              <ToneMark tone="bad" /> <span className="text-soft">→</span> <ToneMark tone="good" />{' '}
              <span className="min-w-0 pl-1 wrap-anywhere">{name}</span>
            </li>
          ))}
        </ul>
        <div>
          <TaskEvidence state={state} task={first} />
        </div>
      </Section>
    </div>
  );
}
