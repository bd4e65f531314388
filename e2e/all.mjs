// `npm run test:all [-- part…]`. It goes on after a failure, so that one night's run shows all that is broken.
import envPaths from 'env-paths';
import { execa } from 'execa';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const ltsMajor = 26;
const run = execa({ cwd: join(import.meta.dirname, '..'), stdio: 'inherit', preferLocal: true });

/** Installs a package unless an earlier run has, and gives the folder of its programs. */
async function fromCondaForge(name, wanted, program) {
  const prefix = join(envPaths('belay-tests', { suffix: '' }).cache, name);
  if (!existsSync(join(prefix, 'bin', program)))
    await run`micromamba create --yes --quiet --prefix ${prefix} --channel conda-forge ${wanted}`;
  return join(prefix, 'bin');
}

const parts = {
  unit: () => run`npm run --silent test:unit`,
  fuzz: () => run`vitest run --project fuzz`,
  async scenarios() {
    // Without it, the tests that need Redis say so and are skipped.
    const redis = await fromCondaForge('redis', 'redis-server', 'redis-server').catch(() => []);
    await run({ env: { PATH: [process.env.PATH, redis].flat().join(delimiter) } })`vitest run --project scenarios`;
  },
  specs: () => run({ env: { BELAY_THEMES: 'both' } })`node e2e/support/with-display.mjs playwright test`,
  async forge() {
    const programs = await fromCondaForge('forge', ['gitea', 'gh', 'glab', 'actionlint'], 'actionlint');
    const prefix = join(programs, '..', 'descriptions');
    const github = join(prefix, 'node_modules/@octokit/openapi/generated/api.github.com.json');
    if (!existsSync(github)) await run`npm install --prefix ${prefix} --ignore-scripts @octokit/openapi@24`;
    const env = { PATH: [process.env.PATH, programs].join(delimiter), BELAY_GITHUB_OPENAPI: github };
    await run({ env })`vitest run --project forge`;
    await run({ env })`node e2e/support/with-display.mjs playwright test forge`;
  },
  install: () => run`tsx e2e/install/run.ts`,
  conformance: () => run`node e2e/conformance/run.mjs`,
  model: () => run`node e2e/model/run.mjs`,
  slurm: () => run`node e2e/slurm/with-cluster.mjs vitest run --config e2e/slurm/vitest.config.ts`,
  async lts() {
    const node = await fromCondaForge(`node-${ltsMajor}`, `nodejs=${ltsMajor}`, 'node');
    const onLts = run({ env: { PATH: [node, process.env.PATH].join(delimiter) } });
    await onLts`node --version`;
    await onLts`vitest run --project !forge --tags-filter !slow`;
    await onLts`tsx e2e/install/run.ts tarball`;
  },
};

const named = process.argv.slice(2);
const unknown = named.find((name) => !Object.hasOwn(parts, name));
if (unknown) throw new Error(`There is no part "${unknown}". Use any of: ${Object.keys(parts).join(', ')}.`);

const results = [];
for (const name of named.length > 0 ? named : Object.keys(parts)) {
  const began = Date.now();
  const failure = await parts[name]().then(
    () => null,
    (error) => error.shortMessage,
  );
  results.push(`${name}: ${failure ?? 'passed'} (${Math.round((Date.now() - began) / 1000)} s)`);
  if (failure) process.exitCode = 1;
}
console.log(`\n${results.join('\n')}`);
