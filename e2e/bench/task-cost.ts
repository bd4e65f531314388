import { join } from 'node:path';
import { execa } from 'execa';
import { quickProject } from '../support/repositories.ts';
import { planOf, planPath } from '../support/starter-files.ts';
import { median, ms, timed } from './rows.ts';

const tasks = 30;
const rounds = 9;
const test = 'for it in test/*.sh; do . "./$it" || exit 1; done';

// The same runs as a task's: two that fail, since one could be chance, and one that passes. Then a commit. `$1` is the test command.
const bareLoop = `
confined() { bwrap --ro-bind / / --dev /dev --proc /proc --bind "$PWD" "$PWD" --unshare-all --die-with-parent bash -c "$1"; }
for task in $(seq ${tasks}); do
  echo "test -f src/$task.txt" >"test/$task.sh"
  confined "$1" && exit 1
  confined "$1" && exit 1
  echo "$task" >"src/$task.txt"
  confined "$1" || exit 1
  git add --all && git commit --quiet --message="Task $task" || exit 1
done`;

export async function taskCost() {
  const numbers = Array.from({ length: tasks }, (_, index) => index + 1);
  await using project = quickProject({
    ...Object.fromEntries(Array.from({ length: 5000 }, (_, index) => [`lib/${index % 100}/${index}.js`, `${index}\n`])),
    'belay.toml': `test = '${test}'\n`,
    [planPath]: planOf(...numbers.map((task) => `Add ${task}`)),
  });
  const turns = numbers.flatMap((task) => [
    [`red ${task}`, { write: { [`test/${task}.sh`]: `test -f src/${task}.txt\n` } }],
    [`green ${task}`, { write: { [`src/${task}.txt`]: `${task}\n` } }],
  ]);
  project.script(Object.fromEntries(turns));
  const [ours, bare] = [[], []];
  for (let round = 0; round < rounds; round++) {
    const { json, proofs, rows } = await project.run();
    if (proofs?.filter((proof) => proof === 'proven').length !== tasks) throw new Error(JSON.stringify(json));
    const runs = rows.filter(({ type, subject }) => type === 'job_started' && subject === '2').length;
    if (runs !== 3) throw new Error(`A task made ${runs} runs, and the shell loop makes 3.`);
    const ends = rows.flatMap(({ type, at }) => (type === 'tasks_finished' ? Date.parse(at) : []));
    ours.push((ends.at(-1) - ends[0]) / (tasks - 1));
    await project.belay('discard', json.id);

    const cwd = join(project.folder, `bare-${round}`);
    project.git('clone', '--config=gc.auto=0', '.', cwd);
    const loop = () => execa('bash', ['-c', bareLoop, 'bash', test], { cwd, env: project.env, extendEnv: false });
    bare.push((await timed(loop)) / tasks);
  }
  const ratio = median(ours) / median(bare);
  return [
    {
      work: 'One more task, with an instant agent, on 5,000 files',
      measured: ms(median(ours)),
      beside: `${ratio.toFixed(1)}× a shell loop of three test runs in bare bubblewrap and a commit (${ms(median(bare))})`,
      target: 'at most 3×',
      met: ratio <= 3,
    },
  ];
}
