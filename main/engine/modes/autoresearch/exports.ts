import { tsvFormatRows } from 'd3-dsv';
import { layOutChart, markShapes, type PointKind } from '#shared/autoresearch/chart.ts';
import { researchDoubts } from '#shared/autoresearch/doubts.ts';
import { verdictWords } from '#shared/wording/research.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { shortHash } from '#shared/text.ts';

/** One line, which a spreadsheet will not take for a formula. */
function cell(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .replace(/^(?=[=+\-@])/, "'");
}

export function resultsTable(state: CampaignState): string {
  const { research, start, verdicts } = state;
  const doubted = new Set(researchDoubts(state).map(({ task }) => task));
  const baseline = verdicts.noise?.facts.outlook?.level;
  const rows = research.experiments.flatMap(({ id, commit, hypothesis, judged }) => {
    if (!judged) return [];
    const note =
      (judged.verdict === 'keep' && !judged.confirmed ? ' (unconfirmed)' : '') + (doubted.has(id) ? ' (in doubt)' : '');
    return [
      [shortHash(commit ?? ''), String(judged.value ?? ''), judged.verdict, cell((hypothesis || judged.reason) + note)],
    ];
  });
  const first = [shortHash(start.base_commit), String(baseline ?? ''), 'baseline', 'The unchanged code'];
  return `${tsvFormatRows([['commit', 'metric', 'status', 'description'], first, ...rows])}\n`;
}

const colours: Record<PointKind, string> = {
  keep: '#146c38',
  discard: '#5c5f6a',
  open: '#5c5f6a',
  incumbent: '#9a2f9c',
  crash: '#b3261e',
  refused: '#855400',
};
const size = { width: 880, height: 380, header: 56 };

const asText = (text: string): string =>
  text.replace(/\p{Cc}/gu, ' ').replace(/[<>&]/g, (mark) => `&#${mark.charCodeAt(0)};`);

export function chartPicture({ research, start, verdicts }: CampaignState): string {
  const { width, height, header } = size;
  const { plot, xTicks, yTicks, dots, marks, line, band, isLogarithmic } = layOutChart(
    research,
    verdicts.noise?.facts.outlook,
    width,
    height,
  );
  const shape = (kind: PointKind, x: number, y: number): string =>
    `<path transform="translate(${x} ${y})" d="${markShapes[kind]}" stroke="${colours[kind]}" stroke-width="1.5" fill="${kind === 'keep' ? colours.keep : '#fff'}"/>`;
  const title = `${start.name}: ${research.spec?.metric}, ${research.spec?.direction} is better${isLogarithmic ? ' (logarithmic scale)' : ''}`;
  const legend = Object.entries(verdictWords).map(
    ([kind, word], index) =>
      `${shape(kind as PointKind, plot.left + 6 + index * 90, 44)}<text x="${plot.left + 18 + index * 90}" y="48">${word}</text>`,
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height + header}" font-family="sans-serif" font-size="12" fill="#5c5f6a">
<rect width="100%" height="100%" fill="#fff"/>
<text x="${plot.left}" y="24" font-size="15" font-weight="bold" fill="#1b1c20">${asText(title)}</text>
${legend.join('\n')}
<text x="${plot.right}" y="48" text-anchor="end" fill="${colours.incumbent}">The incumbent, with two standard deviations of noise</text>
<g transform="translate(0 ${header})">
${yTicks.map(({ at, text }) => `<path d="M${plot.left} ${at}H${plot.right}" stroke="#e3e3e8"/><text x="${plot.left - 8}" y="${at + 4}" text-anchor="end">${text}</text>`).join('\n')}
${xTicks.map(({ at, text }) => `<text x="${at}" y="${height - 6}" text-anchor="middle">${text}</text>`).join('\n')}
<path d="${band}" fill="${colours.incumbent}" opacity="0.12"/>
<path d="${line}" fill="none" stroke="${colours.incumbent}" stroke-width="2"/>
${dots.map(({ x, y, kind }) => `<circle cx="${x}" cy="${y}" r="2" fill="${colours[kind]}" opacity="0.55"/>`).join('\n')}
${marks.map(({ x, y, kind }) => shape(kind, x, y)).join('\n')}
</g>
</svg>
`;
}
