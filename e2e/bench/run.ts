// `npm run bench [-- name…]` prints the table in docs/performance.md. A miss is reported, and is no failure.
import { cpus, totalmem } from 'node:os';
import { catalogue } from './catalogue/run.ts';
import { manyTasks, runnerMemory, status } from './endurance.ts';
import { failcount, warmStart } from './engine.ts';
import { gateway } from './gateway.ts';
import { laneMemory, lanes } from './lanes.ts';
import { parallel } from './parallel.ts';
import { research } from './research.ts';
import { review } from './review.ts';
import { rival } from './rival.ts';
import { slurm } from './slurm.ts';
import { taskCost } from './task-cost.ts';
import { flood, startAndIdle } from './window.ts';

const benches = {
  failcount,
  warmStart,
  taskCost,
  gateway,
  startAndIdle,
  flood,
  review,
  research,
  slurm,
  catalogue,
  parallel,
  lanes,
  laneMemory,
  runnerMemory,
  manyTasks,
  status,
  rival,
};
const wanted = process.argv.slice(2);

console.log(
  `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 1024 ** 3)} GB, Node ${process.versions.node}\n`,
);
console.log('| Work | Measured | Beside | Target | Result |\n| --- | --- | --- | --- | --- |');
for (const [name, bench] of Object.entries(benches)) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  for (const { work, measured, beside, target, met } of await bench()) {
    console.log(`| ${work} | ${measured} | ${beside} | ${target} | ${met ? 'met' : '**missed**'} |`);
  }
}
