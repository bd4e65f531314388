import { printable } from '#main/system/platform/printable.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { isDoubt, needsAPerson } from '#shared/policy/attention.ts';
import { reviewedTasks } from '#shared/policy/review.ts';
import { slicesOf } from '#shared/policy/slices.ts';
import { escapeMarkdown } from '#shared/text.ts';
import { doubtLine, evidenceLines, lineWords, type EvidenceLine } from '#shared/wording/evidence.ts';

function bullets(lines: EvidenceLine[], tip: string): string {
  return lines
    .map((line) => {
      // A line that starts as a heading or a list does would become one.
      const text = escapeMarkdown(printable(lineWords(line, tip)).trim()).replace(/^(\d*)([#+~_.)-])/, '$1\\$2');
      return `${line.nested ? '  ' : ''}- ${text}`;
    })
    .join('\n');
}

/** A Markdown list, or nothing. */
export function doubtsReport(state: CampaignState): string {
  return bullets(needsAPerson(state).filter(isDoubt).map(doubtLine), state.head.commit);
}

/** What each finished task's proof rests on, in Markdown, or nothing. */
export function evidenceReport(state: CampaignState): string {
  return slicesOf(reviewedTasks(state))
    .flatMap((slice) => {
      const body = bullets(evidenceLines(slice), state.head.commit);
      const ids = escapeMarkdown(slice.map(({ id }) => id).join(', '));
      return body ? `**Task ${ids}: ${slice[0].proof}**\n\n${body}` : [];
    })
    .join('\n\n');
}
