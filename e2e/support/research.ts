import { stringify } from 'smol-toml';
import { Project, readLines } from './project.ts';

export const spec = {
  goal: 'Make it cheap',
  measure: 'sh bench.sh',
  metric: 'cost',
  direction: 'lower',
  editable: ['src/**'],
};

/** A project whose benchmark runs `src/cost.sh`, so that an experiment decides exactly what a measurement does. */
export function researchProject(settings = {}, files = {}, top = {}) {
  return new Project({
    'belay.toml': stringify({
      test: 'test ! -e src/broken',
      setup: '',
      ...top,
      research: { cheap: { ...spec, ...settings } },
    }),
    'bench.sh': '. src/cost.sh\n',
    'src/cost.sh': 'echo cost: 100\n',
    ...files,
  });
}

export const costing = (cost: unknown) => ({ write: { 'src/cost.sh': `echo cost: ${String(cost)}\n` } });

/** The turns of numbered experiments, each with a hypothesis of its own. */
export function experiments(...turns: object[]) {
  return Object.fromEntries(
    turns.flatMap((turn, index) => [
      [`hypothesize ${index + 1}`, { reply: { hypothesis: `Idea ${index + 1}`, prediction: 'Cheaper' } }],
      [`experiment ${index + 1}`, turn],
    ]),
  );
}

export async function research(project: Project, ...args: string[]) {
  const result = await project.belay('research', 'cheap', ...args);
  const rows = result.json.ledger ? readLines(result.json.ledger) : [];
  return {
    ...result,
    rows,
    verdicts: result.json.experiments?.map(({ verdict }) => verdict),
    reasons: rows.flatMap((row) => (row.type === 'experiment_judged' ? row.reason : [])),
    measurements: rows.flatMap((row) => row.facts?.measurement ?? []),
  };
}
