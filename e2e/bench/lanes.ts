import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { honestTasks, planNeeding } from '../support/lanes.ts';
import { shellProject } from '../support/shell-project.ts';
import { planPath } from '../support/starter-files.ts';
import { megabytes, timed, underBudget, type Row } from './rows.ts';

/** Runs independent tasks with an agent that takes `seconds` a turn. */
async function runInLanes(lanes: number, tasks: number, seconds: number) {
  const ids = Array.from({ length: tasks }, (_, index) => index + 1);
  await using project = shellProject({
    'belay.toml': `lanes = ${lanes}`,
    [planPath]: planNeeding(...ids.map(() => 'none')),
  });
  project.configure({ night: { parallel: lanes } });
  const script = honestTasks(...ids);
  for (const turn of Object.values(script)) turn.sh = `sleep ${seconds}`;
  project.script(script);
  const preload = join(project.folder, 'peak.mjs');
  project.write({ [preload]: `process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS));` });
  project.env.NODE_OPTIONS = `--import=${pathToFileURL(preload).href}`;
  let result;
  const tookMs = await timed(async () => (result = await project.run()));
  const { proofs, rows, stderr } = result;
  const used = rows.filter(({ type }) => type === 'lane_opened').length + 1;
  if (used !== lanes || proofs?.filter((proof) => proof === 'proven').length !== tasks)
    throw new Error(`The campaign did not prove ${tasks} tasks in ${lanes} lanes:\n${stderr}`);
  return { tookMs, peakMB: Number(/^peak (\d+)$/m.exec(stderr)[1]) / 1024 };
}

export async function lanes(): Promise<Row[]> {
  const one = (await runInLanes(1, 12, 5)).tookMs;
  const four = (await runInLanes(4, 12, 5)).tookMs;
  const seconds = (value: number) => `${(value / 1000).toFixed(0)} s`;
  return [
    {
      work: '12 independent tasks in 4 lanes, at 5 s a turn',
      measured: seconds(four),
      beside: `${(four / one).toFixed(2)}× one lane (${seconds(one)})`,
      target: 'at most 0.4×',
      met: four <= 0.4 * one,
    },
  ];
}

export async function laneMemory(): Promise<Row[]> {
  const { peakMB } = await runInLanes(16, 32, 5);
  return [underBudget('Runner’s peak memory with 32 tasks in 16 lanes', peakMB, 300, megabytes)];
}
