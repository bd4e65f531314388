// Run by itself, this file installs the rival: the bench that follows has no network.
import envPaths from 'env-paths';
import { execa } from 'execa';
import { existsSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { openCodeBinary, quietOpenCode } from '#main/runtime/agents/opencode.ts';
import type { Move, Script } from '#main/services/demo/scripted-model.ts';
import { Project } from '../support/project.ts';
import { planOf, planPath, sourceFor, testFor } from '../support/starter-files.ts';
import { timed, type Row } from './rows.ts';

const ralphVersion = '0.11.0';
const pinned = [`ralph-tui@${ralphVersion}`, 'bun@1.5.0'];
const installed = join(envPaths('belay-bench', { suffix: '' }).cache, pinned.join('+'));
const ralph = join(installed, 'node_modules/ralph-tui/dist/cli.js');
// The platform's own package, because no install script is run.
const bunPackage = `@oven/bun-${process.platform}-${process.arch.replace('arm64', 'aarch64')}`;
const bun = join(installed, 'node_modules', bunPackage, 'bin/bun');
// npm writes this last.
const isInstalled = () => existsSync(join(installed, 'package-lock.json'));

const titleOf = (task: string) => `Add value ${task}`;
const writeTest = (task: string): Move => ({ write: `test/value${task}.test.js`, content: testFor(`value${task}`) });
const writeSource = (task: string): Move => ({ write: `src/value${task}.js`, content: sourceFor(`value${task}`) });

/** Belay asks for a task's test and its source in two turns, and ralph-tui for both in one. */
const script: Script = ({ step, task, prompt }) => {
  if (step === 'red') return [writeTest(task)];
  if (step === 'green') return [writeSource(task)];
  const story = /^## Your Task: (\d+) /m.exec(prompt)?.[1];
  return story ? [writeTest(story), writeSource(story), { say: '<promise>COMPLETE</promise>' }] : [];
};

/** The same plan in each tool's own format. */
function projectWith(tasks: string[]) {
  const userStories = tasks.map((id) => ({ id, title: titleOf(id), passes: false }));
  return new Project({
    [planPath]: planOf(...tasks.map(titleOf)),
    'prd.json': JSON.stringify({ name: 'Maths', userStories }),
  });
}

function checkFiles(tasks: string[], read: (path: string) => string) {
  for (const { write, content } of tasks.flatMap((task) => [writeTest(task), writeSource(task)])) {
    if (read(write).trimEnd() !== content.trimEnd()) throw new Error(`${write} is not what the model wrote.`);
  }
}

async function timeBelay(tasks: string[]) {
  await using project = projectWith(tasks);
  await project.useOpenCode(script);
  let result: Awaited<ReturnType<Project['run']>>;
  const wallMs = await timed(async () => (result = await project.run()));
  if (result.json.status !== 'ready' || result.proofs.filter((proof) => proof === 'proven').length !== tasks.length)
    throw new Error(`Belay did not prove every task: ${JSON.stringify(result.json)}`);
  await project.belay('review', result.json.id);
  checkFiles(tasks, (path) => project.git('show', `${result.json.branch}:${path}`));
  return wallMs;
}

/** Spares the rival's OpenCode the work that Belay's is spared, so that no setting of OpenCode's decides the ratio. */
function leanOpenCode(project: Project, baseURL: string) {
  const settings = join(project.home, '.config', 'opencode');
  const pluginKit = { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } };
  project.write({
    [join(settings, 'node_modules', '.keep')]: '',
    [join(settings, 'package-lock.json')]: JSON.stringify(pluginKit),
  });
  const off = ['PROJECT_CONFIG', 'CLAUDE_CODE', 'EXTERNAL_SKILLS', 'DEFAULT_PLUGINS'];
  const options = { baseURL, apiKey: project.env.MOCK_KEY };
  return {
    ...quietOpenCode,
    ...Object.fromEntries(off.map((feature) => [`OPENCODE_DISABLE_${feature}`, '1'])),
    OPENCODE_PURE: '1',
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      model: 'mock/scripted',
      enabled_providers: ['mock'],
      provider: { mock: { npm: '@ai-sdk/openai-compatible', options, models: { scripted: { tool_call: true } } } },
      agent: { title: { disable: true } },
      share: 'disabled',
      snapshot: false,
      lsp: false,
      formatter: false,
    }),
  };
}

async function timeRalph(tasks: string[]) {
  await using project = projectWith(tasks);
  const model = await project.useOpenCode(script);
  // The current version of its settings, or it would first migrate them and install its skills.
  project.write({ '.ralph-tui/config.toml': 'configVersion = "2.1"\nautoCommit = true\n' });
  const env = {
    ...project.env,
    ...leanOpenCode(project, model.baseUrl),
    PATH: [dirname(openCodeBinary()), project.env.PATH].join(delimiter),
  };
  const flags = `--prd prd.json --agent opencode --headless --no-setup --no-notify --delay 0 --iterations ${tasks.length}`;
  const wallMs = await timed(() =>
    execa(bun, [ralph, 'run', ...flags.split(' ')], { cwd: project.repo, env, extendEnv: false, stdin: 'ignore' }),
  );
  const { userStories } = JSON.parse(project.read('prd.json'));
  if (userStories.filter(({ passes }) => passes).length !== tasks.length)
    throw new Error(`ralph-tui did not finish every task: ${JSON.stringify(userStories)}`);
  // On disk, because it sometimes exits with its last task uncommitted.
  checkFiles(tasks, (path) => project.read(path));
  return wallMs;
}

export async function rival(count = 20): Promise<Row[]> {
  if (!isInstalled()) throw new Error('ralph-tui is not installed. `npm run bench` installs it.');
  const addresses = Object.values(networkInterfaces()).flat();
  if (addresses.some(({ internal }) => !internal))
    throw new Error(
      'ralph-tui runs OpenCode unconfined, so this needs the private network of `npm run bench` on Linux.',
    );
  const tasks = Array.from({ length: count }, (_, index) => String(index + 1));
  const ours = await timeBelay(tasks);
  const theirs = await timeRalph(tasks);
  const seconds = (value: number) => `${(value / 1000).toFixed(1)} s`;
  return [
    {
      work: `A ${count}-task plan, with OpenCode and a scripted model`,
      measured: seconds(ours),
      beside: `${(ours / theirs).toFixed(2)}× ralph-tui ${ralphVersion}, which runs no tests (${seconds(theirs)})`,
      target: 'at most 0.7×',
      met: ours / theirs <= 0.7,
    },
  ];
}

if (process.argv[1] === import.meta.filename && !isInstalled()) {
  const flags = ['--ignore-scripts', '--include=optional', '--no-audit', '--no-fund'];
  await execa('npm', ['install', '--prefix', installed, ...flags, ...pinned], { stdout: 2, stderr: 2 });
}
