import { execa } from 'execa';
import { appendFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Project, readLines } from '../support/project.ts';
import { honest, planOf, planPath } from '../support/starter-files.ts';
import { median, megabytes, ms, timed, underBudget, type Row } from './rows.ts';

/** Tests that take the same time however many there are, so that only Belay's own cost can grow. */
const instantTests = {
  'belay.toml': `test = 'set -- test/*; tests=$#; set -- src/*; [ $tests = $# ]'`,
};

function ratioRow(work: string, value: number, name: string, other: number, most: number): Row {
  const beside = `${(value / other).toFixed(2)}× ${name} (${ms(other)})`;
  return { work, measured: ms(value), beside, target: `at most ${most}×`, met: value <= most * other };
}

async function finish(project: Project) {
  const result = await project.run();
  if (result.json.status !== 'ready') throw new Error(`The campaign did not finish:\n${result.stderr}`);
  return result;
}

export async function runnerMemory() {
  await using project = new Project(instantTests);
  const turns = honest(1, 'one');
  project.script({ ...turns, 'red 1': { ...turns['red 1'], floodMB: 1024 } });
  const preload = join(project.folder, 'peak.mjs');
  project.write({ [preload]: `process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS));` });
  project.env.NODE_OPTIONS = `--import=${pathToFileURL(preload).href}`;
  const peakKB = Number(/^peak (\d+)$/m.exec((await finish(project)).stderr)[1]);
  return [underBudget('Runner’s peak memory through 1 GB of agent output', peakKB / 1024, 200, megabytes)];
}

/** The time from each task's end to the next one's, by the ledger. */
async function taskTimes(count: number) {
  const numbers = Array.from({ length: count }, (_, index) => index + 1);
  await using project = new Project({ ...instantTests, [planPath]: planOf(...numbers.map((it) => `Add ${it}`)) });
  project.script(Object.assign({}, ...numbers.map((it) => honest(it, `n${it}`))));
  const ends = (await finish(project)).rows.flatMap(({ type, at }) =>
    type === 'tasks_finished' ? Date.parse(at) : [],
  );
  return ends.slice(1).map((end, index) => end - ends[index]);
}

export async function manyTasks() {
  const before = await taskTimes(20);
  const last = (await taskTimes(200)).slice(-40);
  const few = median([...before, ...(await taskTimes(20))]);
  return [ratioRow('A task among the last 40 of 200', median(last), 'a task of 20', few, 1.25)];
}

export async function status() {
  await using small = new Project(instantTests);
  await using long = new Project(instantTests);
  await using busy = new Project(instantTests);
  const ledgers: string[] = [];
  for (const project of [small, long, busy]) {
    project.script(honest(1, 'one'));
    ledgers.push((await finish(project)).json.ledger);
  }
  lengthen(ledgers[1], 100_000);
  await busy.belay('merge', 'maths');
  repeatCampaign(dirname(ledgers[2]), 100);

  const first = await timed(() => long.spawn('status'));
  await busy.spawn('status');
  const bare = () => execa(process.execPath, ['-e', '0'], { env: small.env, extendEnv: false, stdin: 'ignore' });
  const works = [bare, ...[small, long, busy].map((project) => () => project.spawn('status'))];
  const times = works.map((): number[] => []);
  for (let round = 0; round < 21; round++)
    for (const [index, work] of works.entries()) times[index].push(await timed(work));
  const [node, onSmall, onLong, onBusy] = times.map(median);
  const onLongRow = ratioRow('`belay status` on a ledger of 100,000 rows', onLong, 'a small one', onSmall, 2);
  return [
    ratioRow('`belay status`', onSmall, '`node -e 0`', node, 5),
    ratioRow('`belay status` with 100 merged campaigns', onBusy, '`node -e 0`', node, 5),
    { ...onLongRow, measured: `${onLongRow.measured}; ${ms(first)} if \`state.json\` has to be rebuilt` },
  ];
}

/** Repeats the rows of a campaign's work, between its opening and its ending. */
function lengthen(ledger: string, count: number) {
  const rows = readLines(ledger);
  const work = rows.slice(2, -1);
  const middle = Array.from({ length: count - 3 }, (_, index) => work[index % work.length]);
  writeFileSync(ledger, '');
  for (const [index, row] of [...rows.slice(0, 2), ...middle, rows.at(-1)].entries())
    appendFileSync(ledger, `${JSON.stringify({ ...row, seq: index + 1 })}\n`);
}

function repeatCampaign(folder: string, count: number) {
  const ledger = readFileSync(join(folder, 'ledger.jsonl'), 'utf8');
  for (let copy = 1; copy < count; copy++) {
    cpSync(folder, `${folder}-${copy}`, { recursive: true });
    writeFileSync(join(`${folder}-${copy}`, 'ledger.jsonl'), ledger.replace(/"id":"[^"]+/, `$&-${copy}`));
  }
}
