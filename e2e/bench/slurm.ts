import { execa } from 'execa';
import { join } from 'node:path';
import type { Row } from './rows.ts';

const folder = join(import.meta.dirname, '..', 'slurm');

export async function slurm(): Promise<Row[]> {
  const work = 'Experiments an hour on four Slurm nodes, with a measurement that sleeps';
  const run = await execa({ reject: false })`node ${folder}/with-cluster.mjs tsx ${folder}/throughput.ts`;
  if (run.failed)
    return [
      {
        work,
        measured: 'not run',
        beside: /Error: (.*)/.exec(run.stderr)?.[1] ?? '',
        target: 'at least 3×',
        met: false,
      },
    ];
  const [one, four] = JSON.parse(run.stdout);
  const beside = `${(four / one).toFixed(1)}× one node (${one.toFixed(0)})`;
  return [{ work, measured: four.toFixed(0), beside, target: 'at least 3×', met: four >= 3 * one }];
}
