// Records a release's fixtures: `npx tsx e2e/support/released/record.ts <built checkout of the release> [fixture...]`.
import { isUtf8 } from 'node:buffer';
import { lstatSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { openApi } from './api.ts';
import { fixturesFolder, placeholdersOf, type Fixture } from './fixture.ts';
import { recipes } from './recipes.ts';
import { ReleasedProject } from './released-project.ts';

/** The tests' own folders, what git or Belay makes afresh, a lease named after the computer, and a long log. */
const leftOut = /^(home|script)\b|\.sample$|\/(logs|bin)\b|^state\/leases\b|_full\.log$/;

function readFiles(folder: string) {
  const files: Fixture['files'] = {};
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' }).toSorted()) {
    if (leftOut.test(name)) continue;
    const path = join(folder, name);
    const stats = lstatSync(path);
    const mode = (stats.mode & 0o777) | 0o200;
    if (stats.isFile()) {
      const bytes = readFileSync(path);
      files[name] = isUtf8(bytes)
        ? { mode, lines: String(bytes).split('\n') }
        : { mode, base64: bytes.toString('base64') };
    } else if (readdirSync(path).length === 0) files[name] = { mode, folder: true };
  }
  return files;
}

async function askApi(project: ReleasedProject, campaigns: Fixture['status']) {
  const { repo } = project;
  await using api = await openApi(project);
  const answers: Fixture['answers'] = [];
  const ask = async (call: string, input: object = {}) => {
    const value = await api.call(call, input);
    // A byte offset depends on the length of the paths that were put in.
    if (call.endsWith('.transcript')) delete value.offset;
    answers.push({ call, input, value });
    return value;
  };

  for (const { id, status } of campaigns) {
    const { report } = await ask('campaigns.get', { id });
    if (report) await ask('campaigns.report', { id });
    await ask('review.open', { id });
    await ask('review.notes', { id });
    // Transcripts are large, and their form does not depend on the status.
    if (status === 'gave_up') await ask('campaigns.transcript', { id, offset: 0 });
  }
  for (const call of ['projects.setup', 'research.list', 'memory.cards', 'memory.seeds']) await ask(call, { repo });
  for (const call of ['projects.recent', 'night.setup']) await ask(call);
  for (const { id } of await ask('copilot.list', { repo })) await ask('copilot.transcript', { repo, id, offset: 0 });
  return answers;
}

async function record(checkout: string, name: string, path: string) {
  await using project = new ReleasedProject(checkout);
  await recipes[name](project);
  // The files come first, since some answers write to disk. The tests then ask in the same order.
  const files = readFiles(project.folder);
  const { json: status } = await project.belay('status');
  const fixture: Fixture = { status, answers: await askApi(project, status), files };

  const text = [...placeholdersOf(project), ['{belay}', checkout]].reduce(
    (all, [placeholder, value]) => all.replaceAll(value, placeholder),
    JSON.stringify(fixture),
  );
  const leak = [basename(project.folder), dirname(process.execPath), `${homedir()}/`].find((it) => text.includes(it));
  if (leak) throw new Error(`The fixture ${name} would hold ${leak}, a path of this computer.`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, await format(text, { ...(await resolveConfig(path)), filepath: path }));
}

const [checkout, ...names] = process.argv.slice(2);
const { version } = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'));
for (const name of names.length > 0 ? names : Object.keys(recipes)) {
  const path = join(fixturesFolder, version, `${name}.json`);
  await record(realpathSync(checkout), name, path);
  console.log(path);
}
