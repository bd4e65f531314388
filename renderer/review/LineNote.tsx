import { CircleDashed, ShieldCheck } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { TriedMutant } from '#shared/proof/evidence.ts';
import { kindWords, mutantWords } from '#shared/wording/evidence.ts';
import { ToneMark } from '../ui/marks.tsx';
import { Sentence } from '../ui/states.tsx';
import type { LineMark } from './line-marks.ts';

const frame = 'px-3 py-1 font-sans text-xs leading-5 whitespace-normal text-ink quotes-code';

function Warning({ title, text }: { title: string; text: string }): ReactNode {
  return (
    <p role="note" className={`${frame} flex gap-2 border-l-2 border-warn bg-raised`}>
      <ToneMark tone="warning" />
      <span className="min-w-0 wrap-anywhere">
        <span className="font-medium">{title}:</span> <Sentence text={text} />
      </span>
    </p>
  );
}

/** It takes no room until it is opened: a small button at the end of its line. */
function QuietMutant({ mutant }: { mutant: TriedMutant }): ReactNode {
  const [open, setOpen] = useState(false);
  const caught = mutant.fate === 'caught';
  const Icon = caught ? ShieldCheck : CircleDashed;
  const words = mutantWords(mutant);
  return (
    <div className="relative">
      <button
        type="button"
        aria-label={words}
        aria-expanded={open}
        title={words}
        onClick={() => setOpen(!open)}
        className={`absolute -top-5 right-1 z-3 grid size-5 place-items-center rounded hover:bg-hover ${caught ? 'text-good' : 'text-soft'}`}
      >
        <Icon aria-hidden size={14} />
      </button>
      {open && (
        <p role="note" className={`${frame} border-l-2 bg-raised wrap-anywhere`}>
          <Sentence text={words} />
        </p>
      )}
    </div>
  );
}

/** A doubt or a mutant, under its line of the diff. */
export function LineNote({ mark }: { mark: LineMark }): ReactNode {
  if ('doubt' in mark) return <Warning title={kindWords[mark.doubt.kind]} text={mark.doubt.text} />;
  if (mark.mutant.fate === 'survived') return <Warning title="Mutant survived" text={mark.mutant.description} />;
  return <QuietMutant mutant={mark.mutant} />;
}
