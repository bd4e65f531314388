import type { ReactNode } from 'react';
import type { Attention, MovedYardstick } from '#shared/api/review.ts';
import { isDoubt } from '#shared/policy/attention.ts';
import { kindWords, ownerWords, placeOf } from '#shared/wording/evidence.ts';
import type { RenderPlace } from '../gates/EvidenceLines.tsx';
import { reportFailure } from '../state/shell.ts';
import { Section } from '../ui/layout.tsx';
import { ToneMark } from '../ui/marks.tsx';
import { Sentence } from '../ui/states.tsx';
import type { Notes } from './notes.ts';

const keyOf = (entry: Attention): string =>
  isDoubt(entry) ? [entry.task, entry.kind, entry.path, entry.line, entry.text].join(' ') : entry.task;

function Tick({ entry, notes }: { entry: Attention; notes: Notes }): ReactNode {
  const key = keyOf(entry);
  return (
    <input
      type="checkbox"
      className="mt-[3px]"
      aria-label={`Checked: ${isDoubt(entry) ? entry.text : entry.title}`}
      checked={notes.checked.includes(key)}
      onChange={({ target }) => reportFailure(notes.change({ kind: 'checked', key, on: target.checked }))}
    />
  );
}

interface Props {
  entries: Attention[];
  /** The agent's reasons for changing tests, with whatever the doubts do not already say. */
  yardsticks: MovedYardstick[];
  notes: Notes;
  renderPlace: RenderPlace;
}

/** What needs a person, doubts first, each with a box to tick. */
export function Checklist({ entries, yardsticks, notes, renderPlace }: Props): ReactNode {
  const doubts = entries.filter(isDoubt);
  const tasks = entries.filter((entry) => !isDoubt(entry));
  return (
    <>
      {doubts.length > 0 && (
        <Section title="Doubts">
          <ul className="divide-y divide-warn/20 rounded-lg border border-warn/40 bg-warn/5">
            {doubts.map((doubt, index) => {
              const place = placeOf(doubt);
              return (
                <li key={index} className="flex gap-2 px-3 py-1.5">
                  <ToneMark tone="warning" />
                  <div className="min-w-0 flex-1 wrap-anywhere">
                    <span className="font-medium">{kindWords[doubt.kind]}:</span> <Sentence text={doubt.text} />
                    <p className="text-xs text-soft">
                      {ownerWords(doubt)}
                      {place && <> · {renderPlace(place)}</>}
                    </p>
                  </div>
                  <Tick entry={doubt} notes={notes} />
                </li>
              );
            })}
          </ul>
        </Section>
      )}
      {yardsticks.length > 0 && (
        <Section title="Why tests were changed">
          {yardsticks.map(({ task, reason, moved }) => (
            <div key={task} className="border-l-2 pl-2.5 wrap-anywhere">
              <span className="text-soft">Task {task}, in the agent’s words:</span> {reason}
              {moved.map((text) => (
                <p key={text} className="flex gap-2">
                  <ToneMark tone="warning" /> {text}
                </p>
              ))}
            </div>
          ))}
        </Section>
      )}
      {tasks.length > 0 && (
        <Section title="Needs a person">
          {tasks.map((entry) => (
            <label key={entry.task} className="flex gap-2">
              <Tick entry={entry} notes={notes} />
              <span className="min-w-0 wrap-anywhere">
                <Sentence text={entry.title} />{' '}
                <span className="text-soft">
                  · {kindWords[entry.kind]}
                  {entry.note && `: “${entry.note}”`}
                </span>
              </span>
            </label>
          ))}
        </Section>
      )}
    </>
  );
}
