import { spendOf, type CampaignState } from '#shared/ledger/state.ts';
import { escapeMarkdown, formatDuration, shortHash } from '#shared/text.ts';
import { spendReport } from '#shared/wording/agents.ts';
import { proofTally, shortSpend } from '#shared/wording/campaign.ts';
import { describeProof } from '#shared/wording/evidence.ts';
import { doubtsReport, evidenceReport } from '../../reports/evidence.ts';

export function closingReport(state: CampaignState): string {
  const { start, work, verdicts } = state;
  const list = (items: string[]): string => items.map((item) => `- ${escapeMarkdown(item)}`).join('\n');
  const forAPerson = work.tasks.filter(({ proof }) => proof !== 'proven' && proof !== 'checked');
  const unbacked = list(
    forAPerson.map(({ id, title, proof, note }) => `${id} ${title} (${proof})${note ? `: ${note}` : ''}`),
  );
  const rows = work.tasks.map(
    ({ id, title, proof, commit, evidence }) =>
      `| ${escapeMarkdown(id)} | ${escapeMarkdown(title)} | ${proof ? `${proof}: ${describeProof({ proof, evidence }).toLowerCase()}` : 'open'} | ${commit ? `\`${shortHash(commit)}\`` : ''} | ${shortSpend(spendOf(state, id))} |`,
  );
  return `# ${escapeMarkdown(start.name)} is ready for review

\`${start.branch}\`, on \`${start.base}\` at \`${shortHash(start.base_commit)}\`. Tasks: ${proofTally(work.tasks)}. It took ${formatDuration(state.elapsedMs)}. ${spendReport(state)}.

## Needs a person

${[doubtsReport(state), unbacked].filter(Boolean).join('\n') || 'Nothing.'}

## Tasks

| Task | Title | Proof | Commit | Spend |
| --- | --- | --- | --- | --- |
${[rows.join('\n'), evidenceReport(state)].filter(Boolean).join('\n\n')}

## What the agent declared

${list(work.replies.flatMap(({ task, reply }) => Object.entries(reply).map(([key, why]) => `Task ${task}, ${key}: ${why}`))) || 'Nothing.'}

## Gates

${list(Object.values(verdicts).map(({ gate, verdict, reason }) => `${gate}, ${verdict}: ${reason}`)) || 'Nothing.'}

## Next

Review it with \`belay review ${start.id}\`, then \`belay merge ${start.id}\`.
`;
}
