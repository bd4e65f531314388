import jStat from 'jstat';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Trial } from '#shared/api/research.ts';
import { withDefaults } from '#shared/autoresearch/defaults.ts';
import type { ResearchSpec } from '#shared/autoresearch/spec.ts';
import { formatScore, outlookWords } from '#shared/autoresearch/wording.ts';
import { BelayError } from '#shared/errors.ts';
import { lastLines, listSome } from '#shared/text.ts';
import { Bench } from '../../gates/bench.ts';
import { pathMatcher } from '../../gates/path-matcher.ts';
import { listPaths } from '../../git/objects.ts';
import { resolveBase } from '../../git/repository.ts';
import { rehearseWalls, requireWalls } from '../../sandbox/canary.ts';
import { agentPolicy, noNeeds } from '../../sandbox/policies.ts';
import { loadSettings } from '../../settings/load.ts';
import { claim } from '../../workspace/pool.ts';
import { commandsAt } from '../../workspace/setup.ts';
import { openSite, startFromBase } from '../../workspace/site.ts';
import { measure } from './measure.ts';
import { outlookOf } from './outlook.ts';
import { signed } from './schedule.ts';
import { noiseSamples } from './statistics.ts';

export interface TrialRequest {
  repo: string;
  spec: ResearchSpec;
  base?: string;
  signal: AbortSignal;
  onProgress: (text: string) => void;
}

/** Measures the unchanged code just as a campaign would, so that a person knows what a night can show before spending one. */
export async function tryMeasurement({
  repo,
  spec: written,
  base: branch,
  signal,
  onProgress,
}: TrialRequest): Promise<Trial> {
  const spec = withDefaults(written);
  const project = loadSettings(repo);
  const { hours, command_minutes = 60 } = project.settings.limits;
  const base = await resolveBase(repo, branch);
  await using site = await openSite({ repo, project, commit: base.commit, tools: [spec.measure] });
  requireWalls(await rehearseWalls(site.sandbox, agentPolicy(site, noNeeds), site.workspace));
  claim(site.workspace, null);
  const tree = await startFromBase(site, base, null);
  const { setup, test } = await commandsAt(repo, project, base);
  const outputFolder = mkdtempSync(join(tmpdir(), 'belay-trial-'));
  using _folder = { [Symbol.dispose]: () => rmSync(outputFolder, { recursive: true, force: true }) };
  const bench = new Bench({ site, outputFolder, signal });
  const request = { spec, command: spec.measure, tree, setup, timeoutMs: command_minutes * 60_000, trusted: true };
  const runs: { value: number; unit: string; ms: number }[] = [];
  const wanted = spec.repeats === 1 ? 1 : noiseSamples;
  while (runs.length < wanted) {
    const began = performance.now();
    const result = await measure(bench, { ...request, unit: runs[0]?.unit }).catch((error: unknown) => {
      throw signal.aborted ? new BelayError('wrong_state', 'The measurement was cancelled.') : error;
    });
    if ('problem' in result) {
      const note = `It ran on the last commit of ${base.branch}, and must print one line such as \`${spec.metric}: 41.7\`.`;
      throw new BelayError('red_baseline', `${result.problem} ${note}\n${lastLines(result.run.tail, 15)}`.trim());
    }
    runs.push({ value: result.value, unit: result.unit, ms: performance.now() - began });
    onProgress(`Run ${runs.length} of ${wanted}: ${spec.metric} ${formatScore(result.value)}`);
  }
  const values = runs.map(({ value }) => value);
  const measureMs = jStat.median(runs.map(({ ms }) => ms));
  const outlook = outlookOf([values.map((value) => signed(value, spec))], spec, { hours, measureMs, testsMs: 0 });
  const warnings = warningsFor(spec, await listPaths(repo, base.commit), test);
  return {
    ...outlook,
    values,
    measure_ms: Math.round(measureMs),
    summary: outlookWords(outlook, spec.metric),
    warnings,
  };
}

function warningsFor({ editable, measure: command }: ResearchSpec, paths: string[], test: string | null): string[] {
  const open = paths.filter(pathMatcher(editable));
  const words = new Set(command.split(/[\s"';&|=]+/).map((word) => word.replace(/^\.\//, '')));
  const scripts = open.filter((path) => words.has(path));
  return [
    open.length === 0 && `No file matches the editable paths (${editable.join(', ')}).`,
    scripts.length > 0 &&
      `The measuring command runs ${listSome(scripts)}, which is editable, so an experiment could change how it is scored.`,
    !test && 'The project has no tests, so only the measuring command stands between a broken change and a keep.',
  ].filter((warning) => warning !== false);
}
