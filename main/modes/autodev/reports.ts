import { spendReport } from '#shared/agents/words.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { escapeMarkdown, formatDuration, shortHash } from '#shared/text.ts';
import { proofTally, proofWords } from '#shared/wording.ts';
import type { Progress } from '../../director/mode.ts';

export function progress({ autodev: { tasks, cursor, failures, track }, verdicts }: CampaignState): Progress {
  const failedGates = Object.values(verdicts).filter(({ verdict }) => verdict !== 'pass');
  const planning = track ? null : { id: '0', title: 'Draft the plan', step: 'plan' };
  return {
    completed: tasks.flatMap(({ id, title, proof, commit, note }) =>
      proof && proof !== 'manual' ? { id, commit, summary: `${title} (${proof}${note ? `: ${note}` : ''})` } : [],
    ),
    current: cursor
      ? { id: cursor.task, title: tasks.find(({ id }) => id === cursor.task)?.title ?? '', step: cursor.step }
      : planning,
    failures: [
      ...failures.map(({ task, step, reason, output, failing }) => ({ task, step, reason, output, failing })),
      ...failedGates.map(({ gate, reason, tail, facts }) => ({
        task: null,
        step: gate,
        reason,
        output: tail,
        failing: facts.failures ?? null,
      })),
    ],
  };
}

export function closingReport(state: CampaignState): string {
  const { start, autodev, verdicts } = state;
  const list = (items: string[]): string => items.map((item) => `- ${escapeMarkdown(item)}`).join('\n') || 'Nothing.';
  const forAPerson = autodev.tasks.filter(({ proof }) => proof !== 'proven' && proof !== 'checked');
  const rows = autodev.tasks.map(
    ({ id, title, proof, commit }) =>
      `| ${escapeMarkdown(id)} | ${escapeMarkdown(title)} | ${proof ? `${proof}: ${proofWords[proof].toLowerCase()}` : 'open'} | ${commit ? `\`${shortHash(commit)}\`` : ''} |`,
  );
  return `# ${escapeMarkdown(start.name)} is ready for review

\`${start.branch}\`, on \`${start.base}\` at \`${shortHash(start.base_commit)}\`. Tasks: ${proofTally(autodev.tasks)}. It took ${formatDuration(state.elapsedMs)}. ${spendReport(state)}.

## Tasks

| Task | Title | Proof | Commit |
| --- | --- | --- | --- |
${rows.join('\n')}

## Needs a person

${list(forAPerson.map(({ id, title, proof, note }) => `${id} ${title} (${proof})${note ? `: ${note}` : ''}`))}

## What the agent declared

${list(autodev.replies.flatMap(({ task, reply }) => Object.entries(reply).map(([key, why]) => `Task ${task}, ${key}: ${why}`)))}

## Gates

${list(Object.values(verdicts).map(({ gate, verdict, reason }) => `${gate}, ${verdict}: ${reason}`))}

## Next

Review it with \`belay review ${start.id}\`, then \`belay merge ${start.id}\`.
`;
}
