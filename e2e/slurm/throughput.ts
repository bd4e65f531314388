// For `npm run bench`: prints how many experiments an hour one node gets through, and then four.
import { costing, experiments, research, researchProject } from '../support/research.ts';
import { onCluster } from './cluster.ts';

const count = 40;

async function perHour(nodes: number) {
  await using project = researchProject(
    { experiments: count, plateau: count },
    { 'bench.sh': 'sleep 5; . src/cost.sh\n' },
    { lanes: nodes },
  );
  const { rows } = onCluster(
    project,
    { args: nodes === 1 ? ['--nodelist=n1'] : [] },
    {},
    { night: { parallel: nodes } },
  );
  project.script(experiments(...Array.from({ length: count }, (_, index) => costing(101 + index))));
  const { verdicts, stderr } = await research(project);
  if (verdicts?.filter((verdict) => verdict === 'discard').length !== count) throw new Error(stderr);
  const [first, last] = [rows().find(({ type }) => type === 'turn_started'), rows().at(-1)];
  return (count * 3_600_000) / (Date.parse(last.at) - Date.parse(first.at));
}

console.log(JSON.stringify([await perHour(1), await perHour(4)]));
