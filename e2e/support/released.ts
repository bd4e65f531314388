// A campaign as an earlier release left it on disk: the repository, the workspace and Belay's home, in one file.
// `tsx e2e/support/released.ts <built checkout of the release> <fixture>` records one.
import { execa } from 'execa';
import { isUtf8 } from 'node:buffer';
import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { projectFolder } from '#main/system/store/home.ts';
import { Project, root, whenAgentSays } from './project.ts';
import { honest, planOf, planPath, sourceFor } from './starter-files.ts';

interface Fixture {
  /** What the release's own `status --json` printed. */
  status: object[];
  files: Record<string, { mode: number } & ({ lines: string[] } | { base64: string } | { folder: true })>;
}

const placesOf = (project: Project) =>
  Object.entries({ '{project}': basename(projectFolder(project.repo)), '{folder}': project.folder, '{belay}': root });

/** Replaces the project's files with the fixture's, and returns the status that goes with them. */
export function restore(project: Project, fixture: string) {
  const text = placesOf(project).reduce(
    (all, [name, path]) => all.replaceAll(name, path),
    readFileSync(fixture, 'utf8'),
  );
  const { status, files } = JSON.parse(text) as Fixture;
  rmSync(project.repo, { recursive: true });
  for (const [name, file] of Object.entries(files)) {
    const path = join(project.folder, name);
    mkdirSync('folder' in file ? path : dirname(path), { recursive: true });
    if ('lines' in file) writeFileSync(path, file.lines.join('\n'), { mode: file.mode });
    if ('base64' in file) writeFileSync(path, Buffer.from(file.base64, 'base64'), { mode: file.mode });
  }
  return status;
}

const settings = `test = 'for t in test/*; do n=$(basename $t .test.js); [ -e src/$n.js ] && echo "ok - $n" || echo "not ok - $n"; done >"$BELAY_REPORT"; ! grep "not ok" "$BELAY_REPORT"'
checks = ["test -d src"]
test_files = ["test/**"]

[failcount]
green_phase_threshold = 1

[limits]
hours = 2
command_minutes = 1.5
usd = 20
`;

/** One task is proven. The second gave up, was resumed with a hint, and was killed in the turn that got it right. */
async function record(checkout: string, fixture: string) {
  await using project = new Project({
    'package.json': null,
    'belay.toml': settings,
    [planPath]: planOf('Add one', 'Add two', 'Add three'),
  });
  project.configure({}, { hosts: ['example.com'], env: ['DATABASE_URL'] });
  const options = { cwd: project.repo, env: project.env, extendEnv: false, reject: false };
  const belay = (...args: string[]) => execa(process.execPath, [join(checkout, 'out/main/cli.js'), ...args], options);
  project.script({
    ...honest(1, 'one'),
    ...honest(2, 'two'),
    'green 2': { write: { 'notes.txt': 'Hm\n' }, usd: 0.25 },
  });
  const campaign = JSON.parse((await belay('run', 'maths', '--json')).stdout);
  project.script({ 'green 2': { write: { 'src/two.js': sourceFor('two') }, say: 'Thinking', hang: true } });
  const runner = belay('run', 'maths', '--resume', '--hint', 'Export it as value.');
  await Promise.race([whenAgentSays(campaign, 'Thinking'), runner]);
  runner.kill('SIGKILL');
  await runner;

  const status = JSON.parse((await belay('status', '--json')).stdout);
  const files: Fixture['files'] = {};
  for (const name of readdirSync(project.folder, { recursive: true, encoding: 'utf8' }).toSorted()) {
    // Left out: what git or Belay makes afresh, and what tells of the machine or is only for reading.
    if (/^(home|script)\b|\.sample$|\/(logs|bin)\b|transcript\.jsonl$|_full\.log$/.test(name)) continue;
    const stats = lstatSync(join(project.folder, name));
    const mode = (stats.mode & 0o777) | 0o200;
    if (stats.isFile()) {
      const bytes = readFileSync(join(project.folder, name));
      files[name] = isUtf8(bytes)
        ? { mode, lines: String(bytes).split('\n') }
        : { mode, base64: bytes.toString('base64') };
    } else if (readdirSync(join(project.folder, name)).length === 0) files[name] = { mode, folder: true };
  }
  const text = `${JSON.stringify({ status, files }, null, 2)}\n`;
  writeFileSync(
    fixture,
    placesOf(project).reduce((all, [name, path]) => all.replaceAll(path, name), text),
  );
}

if (process.argv[1] === import.meta.filename) await record(process.argv[2], process.argv[3]);
