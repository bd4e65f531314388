import { researchDoubts } from '#shared/autoresearch/doubts.ts';
import { kept, type Experiment } from '#shared/autoresearch/state.ts';
import { doubtWords, finalWords, holdoutWords } from '#shared/wording/research.ts';
import type { CardDraft, Findings } from '#shared/schemas/knowledge.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { escapeMarkdown, keepStart } from '#shared/text.ts';
import { signed } from './schedule.ts';

const mostDeadEnds = 30;
const mostDoubts = 5;

function bullets(experiments: Experiment[]): string {
  return experiments
    .map(
      ({ hypothesis, judged }) =>
        `- ${escapeMarkdown(`“${keepStart(hypothesis, 200)}” ${keepStart(judged?.reason ?? '', 200)}`)}`,
    )
    .join('\n');
}

/** The holdout's figures are left out, since a later agent may be briefed from this. */
function result(state: CampaignState): CardDraft[] {
  const { research, verdicts, start, head } = state;
  const { spec } = research;
  const { 'final-comparison': final, holdout } = verdicts;
  const comparison = final?.facts.comparison;
  if (!spec || final?.tree !== head.tree || !comparison) return [];
  const { baseline, best, low, high } = comparison;
  const ends = [low, high].map((end) => signed(end, spec));
  const doubts = researchDoubts(state);
  const paragraphs = [
    `Goal: ${escapeMarkdown(keepStart(spec.goal, 300))} Measured by: ${escapeMarkdown(spec.measure)}`,
    `Kept, with the hypotheses in the agent’s words:\n\n${bullets(kept(research))}`,
    holdout?.tree === head.tree && `${holdoutWords(holdout.facts.comparison, doubts.length > 0)}.`,
    ...doubts.slice(0, mostDoubts).map((doubt) => `In doubt: ${escapeMarkdown(keepStart(doubtWords(doubt), 300))}`),
  ];
  return [
    {
      kind: 'result',
      title: `${start.name}: ${finalWords(comparison, doubts.length > 0).toLowerCase()} in ${spec.metric}`,
      body: paragraphs.filter(Boolean).join('\n\n'),
      result: {
        metric: spec.metric,
        direction: spec.direction,
        baseline,
        best,
        interval: [Math.min(...ends), Math.max(...ends)],
      },
      receipts: [final.seq],
      commits: kept(research).flatMap(({ commit }) => commit ?? []),
    },
  ];
}

function deadEnds({ research, receipts, start }: CampaignState): CardDraft[] {
  const failed = research.experiments
    .filter(({ judged }) => judged?.verdict === 'discard' || judged?.verdict === 'crash')
    .slice(-mostDeadEnds);
  if (failed.length === 0) return [];
  return [
    {
      kind: 'lesson',
      title: `Dead ends in ${start.name}`,
      body: `These did not improve ${escapeMarkdown(research.spec?.metric ?? '')}. The hypotheses are the agent’s words.\n\n${bullets(failed)}`,
      receipts: failed.flatMap(({ id }) => receipts.findLast(({ subject }) => subject === id)?.seq ?? []),
      commits: [],
    },
  ];
}

/** Its seeds come from the agent alone: no measurement says what work to hand to development. */
export function findings(state: CampaignState): Findings {
  return { cards: [...result(state), ...deadEnds(state)], seeds: [] };
}
