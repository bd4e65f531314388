import type { ReactNode } from 'react';
import type { Row } from '#shared/ledger/rows.ts';
import { ReceiptLine } from '../gates/Evidence.tsx';
import { ToneMark, type Tone } from '../ui/marks.tsx';
import { Sentence } from '../ui/states.tsx';

export function Notice({ tone, text, children }: { tone: Tone; text: string; children?: ReactNode }): ReactNode {
  return (
    <div className="flex items-start gap-2">
      <ToneMark tone={tone} />
      <p className="min-w-0 flex-1 wrap-anywhere">
        <Sentence text={text} />
      </p>
      {children}
    </div>
  );
}

/** Why a merged result is not green. It opens to the gate's output. */
export function FailedResult({ id, receipt }: { id: string; receipt: Row<'receipt'> }): ReactNode {
  return (
    <div className="max-h-[40vh] overflow-y-auto">
      <ReceiptLine id={id} receipt={receipt} text={receipt.reason} />
    </div>
  );
}
