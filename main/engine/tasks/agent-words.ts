import { withoutBlocks } from '#main/runtime/memory/blocks.ts';
import type { Row } from '#shared/ledger/rows.ts';
import { limits } from '#shared/limits.ts';
import type { Cursor } from '#shared/tasks/rows.ts';
import { keepStart } from '#shared/text.ts';

const commitBlock = /^[ \t]*```commit[ \t\r]*\n([^]*?)^[ \t]*```[ \t\r]*$/gim;
const warningLine = /^\W*(warning|caution|caveat|important)\b\W/i;
const admission =
  /\b(I|we) (could ?n[o’']t|can ?n[o’']t|can[’']t|(was|were|am) (unable|not able) to|(did|have) ?n[o’']t (run|test|verif|check|implement|finish|get)|skipped|hard-?coded|stubbed|mocked out|disabled|commented out|gave up)|^\W*(could not|couldn[’']t|unable to)\b|\b(untested|unverified|not (been )?(tested|verified))\b/i;
const mostWarnings = 10;

/** What a task's reply is read from, so that nothing in a commit message can pass for one. */
export const withoutCommitBlock = (message: string): string => message.replace(commitBlock, '');

/** The cursor, with what a turn's last message holds for the person who reviews the task. */
export function withAgentWords(cursor: Cursor, { text, step }: Row<'turn_ended'>): Cursor {
  const message = [...text.matchAll(commitBlock)].at(-1)?.[1]?.trim();
  const prose = withoutBlocks(withoutCommitBlock(text))
    .replace(/```json\b[^]*?(```|(?![^]))|^\{.*\}\s*$/gim, '')
    .trim();
  // At red it is normal for something not to work yet, so only an outright warning counts.
  const warnings = prose
    .split(/\n+/)
    .flatMap((line) =>
      warningLine.test(line)
        ? line
        : step === 'red' && !cursor.declared.no_red
          ? []
          : line.split(/(?<=[.!?])\s+/).filter((it) => admission.test(it)),
    )
    .map((warning) => keepStart(warning.trim(), limits.opinionTextChars));
  return {
    ...cursor,
    ...(message && { message: keepStart(message, limits.noteChars) }),
    ...(prose &&
      step !== 'strengthen' && { closing: { ...cursor.closing, [cursor.task]: keepStart(prose, limits.noteChars) } }),
    ...(warnings.length > 0 && {
      warnings: [...new Set([...(cursor.warnings ?? []), ...warnings])].slice(0, mostWarnings),
    }),
  };
}
