import type { CampaignState } from '#shared/ledger/state.ts';
import { escapeMarkdown, formatDuration, shortHash } from '#shared/text.ts';
import { spendReport } from '#shared/wording/agents.ts';
import { proofTally, proofWords } from '#shared/wording/campaign.ts';

export function closingReport(state: CampaignState): string {
  const { start, work, verdicts } = state;
  const list = (items: string[]): string => items.map((item) => `- ${escapeMarkdown(item)}`).join('\n') || 'Nothing.';
  const forAPerson = work.tasks.filter(({ proof }) => proof !== 'proven' && proof !== 'checked');
  const rows = work.tasks.map(
    ({ id, title, proof, commit }) =>
      `| ${escapeMarkdown(id)} | ${escapeMarkdown(title)} | ${proof ? `${proof}: ${proofWords[proof].toLowerCase()}` : 'open'} | ${commit ? `\`${shortHash(commit)}\`` : ''} |`,
  );
  return `# ${escapeMarkdown(start.name)} is ready for review

\`${start.branch}\`, on \`${start.base}\` at \`${shortHash(start.base_commit)}\`. Tasks: ${proofTally(work.tasks)}. It took ${formatDuration(state.elapsedMs)}. ${spendReport(state)}.

## Tasks

| Task | Title | Proof | Commit |
| --- | --- | --- | --- |
${rows.join('\n')}

## Needs a person

${list(forAPerson.map(({ id, title, proof, note }) => `${id} ${title} (${proof})${note ? `: ${note}` : ''}`))}

## What the agent declared

${list(work.replies.flatMap(({ task, reply }) => Object.entries(reply).map(([key, why]) => `Task ${task}, ${key}: ${why}`)))}

## Gates

${list(Object.values(verdicts).map(({ gate, verdict, reason }) => `${gate}, ${verdict}: ${reason}`))}

## Next

Review it with \`belay review ${start.id}\`, then \`belay merge ${start.id}\`.
`;
}
