import type { ProtocolReceipt } from './receipt.ts';

// A ledger that an agent wrote while directing itself. These types share nothing with a campaign's, so that no review
// or merge can be handed one.

export type ProtocolRow = { at: string } & (
  | { type: 'started'; mode: string; name: string; base: string }
  | { type: 'resumed' | 'dispatched' }
  | ({ type: 'receipt'; reason?: string } & ProtocolReceipt)
  | { type: 'concluded'; subject: string; title: string; outcome: string; commit: string | null }
  | { type: 'waiting'; question: string }
  | { type: 'ended'; status: 'ready' | 'gave_up' | 'stopped'; reason: string }
);

export interface SelfReportedSummary {
  provenance: 'self_reported';
  /** From where the file lies, not from what it says. */
  branch: string;
  mode: string;
  ledger: string;
  updated_at: string;
}

export type SelfReportedList = SelfReportedSummary[];

export interface SelfReportedLedger extends SelfReportedSummary {
  base: string | null;
  reported_status: 'unfinished' | 'waiting' | 'ready' | 'gave_up' | 'stopped';
  reason: string;
  dispatches: number;
  conclusions: { subject: string; title: string; outcome: string; commit: string | null }[];
  verdicts: (ProtocolReceipt & { reason: string; provenance: 'self_reported' })[];
  /** How many lines break the protocol's rules, and what is wrong with the first of them. */
  unreadable: { count: number; first: string[] };
}
