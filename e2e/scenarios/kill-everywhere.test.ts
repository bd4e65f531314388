import { existsSync, readdirSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { processesOf } from '../support/processes.ts';
import { Project, readLines, root } from '../support/project.ts';
import { planOf, planPath, sourceFor, testFor } from '../support/starter-files.ts';

// KILL_SEED chooses other moments within the steps. KILL_THOROUGHLY=1 tears every row, and kills every resume too.
const { KILL_SEED: seed = '1', KILL_THOROUGHLY: thorough } = process.env;

const work = {
  'red 1': { 'half.txt': 'Half a thought\n' },
  'red 2': { 'test/two.test.js': testFor('two') },
  'green 2': { 'src/two.js': sourceFor('two') },
};

/** A task that is parked, then one done by the book. Its agent never writes a file twice, so lost work stays lost. */
class Campaign extends Project {
  readonly #list = join(this.folder, 'points.jsonl');
  readonly #written = new Set<string>();

  constructor() {
    super({
      'package.json': null,
      'belay.toml': `test = 'for t in test/*.test.js; do test -e src/$(basename $t .test.js).js || exit; done'`,
      [planPath]: planOf('Unclear', 'Add two'),
    });
    // With no version manager or package manager to ask, each of the many starts is quicker.
    this.env.PATH = [dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter);
    // A killed runner cannot remove its sockets.
    this.env.TMPDIR = this.folder;
    this.write({ [this.#list]: '' });
  }

  get points() {
    return readLines(this.#list);
  }

  get rows() {
    const ledgers = readdirSync(this.belayHome, { recursive: true, encoding: 'utf8' });
    return ledgers.filter((path) => path.endsWith('ledger.jsonl')).flatMap((it) => readLines(join(this.belayHome, it)));
  }

  async sit(kills = {}) {
    const { rows } = this;
    const turns = Object.entries(work).map(([turn, files]) => {
      if (rows[0] && existsSync(join(rows[0].workspace, Object.keys(files)[0]))) this.#written.add(turn);
      return [turn, { write: this.#written.has(turn) ? {} : files, reply: turn === 'red 1' && { blocked: 'Which?' } }];
    });
    this.script(Object.fromEntries(turns));
    this.env.KILL_POINTS = JSON.stringify({ list: this.#list, position: outline(rows).length, ...kills });
    this.env.NODE_OPTIONS = `--import=${pathToFileURL(join(root, 'e2e/support/kill-points.mjs')).href}`;
    const runner = this.spawn('run', 'maths', '--resume');
    delete this.env.NODE_OPTIONS;
    return await runner;
  }

  async outcome() {
    const { json: campaigns } = await this.belay('status');
    const [{ id, status, tasks, failcount, workspace, branch }] = campaigns;
    const git = (...args: string[]) => this.git('-C', workspace, ...args);
    git('fsck', '--strict');
    return {
      campaigns: campaigns.length,
      status,
      branch,
      failcount,
      proofs: tasks.map(({ proof }) => proof),
      rows: outline(this.rows),
      commits: git('log', '--format=%s %T', `trunk..${branch}`),
      tipIsTheTasks: git('rev-parse', branch) === tasks[1].commit,
      parked: git('show', `${this.rows.find(({ type }) => type === 'parked').ref}:half.txt`),
      uncommitted: git('status', '--porcelain'),
      bundled: git('bundle', 'list-heads', join(dirname(campaigns[0].ledger), 'branch.bundle')).includes(branch),
      reviewed: (await this.belay('review', id)).json.files.map(({ path }) => path).toSorted(),
    };
  }
}

/** The rows that moved the campaign on. */
const outline = (rows) =>
  rows
    .filter(({ type }) => type !== 'resumed' && !type.endsWith('_started'))
    .map(({ type, gate, verdict, tree }) => [type, gate, verdict, tree].filter(Boolean).join(' '));

const placesOf = (points) => points.map(({ kind, position }) => `${kind} at ${position}`);

test(
  'a campaign killed at every ledger write and git step ends as one left alone',
  { tags: 'slow', timeout: 3e6 },
  async () => {
    await using calm = new Campaign();
    await calm.sit();
    const expected = await calm.outcome();
    expect(expected).toMatchObject({ status: 'ready', proofs: ['blocked', 'proven'], parked: 'Half a thought' });
    expect(calm.points.map(({ kind }) => kind)).toEqual(
      expect.arrayContaining(['git update-ref', 'sandboxed git write-tree', 'row committed']),
    );
    // A commit, a park and an ending have no row of their own to begin with, so a resume runs straight into their steps.
    const unannounced = calm.points.filter(
      ({ kind, stretch }) => !kind.includes('row') && !stretch.includes('_started'),
    );

    await using killed = new Campaign();
    do {
      const hasSteps = unannounced.some(({ position }) => position === outline(killed.rows).length);
      const { signal, stderr } = await killed.sit({ seed, thorough, hasSteps });
      const message = `Seed ${seed}, after ${killed.points.at(-1)?.name}`;
      expect(signal, `${message}\n${stderr}`).toBe('SIGKILL');
      await expect.poll(() => processesOf(killed), { timeout: 20_000, interval: 20, message }).toEqual([]);
    } while (killed.rows.at(-1)?.type !== 'ended');

    expect(await killed.outcome()).toEqual(expected);
    const missed = placesOf(calm.points).filter((place) => !placesOf(killed.points).includes(place));
    expect(missed).toEqual([]);
  },
);
