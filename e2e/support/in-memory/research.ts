import { stringify } from 'smol-toml';
import { spec } from '../research.ts';
import { MemoryCampaign } from './campaign.ts';

/** What the benchmark does is in `src/cost.json`, so an experiment decides exactly what a measurement does. */
export const doing = (effect) => ({ write: { 'src/cost.json': JSON.stringify(effect) } });
export const costing = (cost) => doing({ output: `cost: ${cost}\n` });
export const bench = (files) => JSON.parse(files['src/cost.json']);

export function researchCampaign(settings = {}, files = {}, top = {}) {
  const campaign = new MemoryCampaign({
    'belay.toml': stringify({
      test: 'test ! -e src/broken',
      setup: '',
      ...top,
      research: { cheap: { ...spec, ...settings } },
    }),
    'bench.sh': 'The benchmark',
    ...costing(100).write,
    ...files,
  });
  campaign.executor.programs = {
    'bench.sh': bench,
    'src/broken': (tree) => ({ exitCode: 'src/broken' in tree ? 1 : 0 }),
  };
  return campaign;
}

export async function research(campaign: MemoryCampaign) {
  const result = await campaign.run({ mode: 'autoresearch', track: 'cheap' });
  return {
    ...result,
    reasons: result.ofType('experiment_judged').map(({ reason }) => reason),
    measurements: result.rows.flatMap((row) => row.facts?.measurement ?? []),
  };
}
