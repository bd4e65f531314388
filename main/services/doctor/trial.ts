import jStat from 'jstat';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { measure, type MeasureRequest } from '#main/engine/modes/autoresearch/measure.ts';
import { outlookOf } from '#main/engine/modes/autoresearch/outlook.ts';
import { signed } from '#main/engine/modes/autoresearch/schedule.ts';
import { noiseSamples } from '#main/engine/modes/autoresearch/statistics.ts';
import { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { firstRunLimitMs } from '#main/runtime/gates/verdict.ts';
import { pathMatcher } from '#main/runtime/gates/path-matcher.ts';
import { openWorkspace } from '#main/runtime/workspace/open.ts';
import { claim } from '#main/runtime/workspace/pool.ts';
import { listPaths } from '#main/system/git/objects.ts';
import { resolveBase } from '#main/system/git/repository.ts';
import type { Trial } from '#shared/api/research.ts';
import { withDefaults } from '#shared/autoresearch/defaults.ts';
import type { ResearchSpec } from '#shared/autoresearch/spec.ts';
import { BelayError } from '#shared/errors.ts';
import { lastLines, listSome } from '#shared/text.ts';
import { formatScore, outlookWords } from '#shared/wording/research.ts';
import { slurmWords } from '#shared/wording/slurm.ts';
import { projectSettings } from '../project/open.ts';
import { commandsAt } from '../project/commands.ts';
import { executorFor } from '../runner/executor.ts';

export interface TrialRequest {
  repo: string;
  folder?: string;
  spec: ResearchSpec;
  base?: string;
  signal: AbortSignal;
  onProgress: (text: string) => void;
}

/** Measures the unchanged code just as a campaign would, so that a person knows what a night can show before spending one. */
export async function tryMeasurement({
  repo,
  folder,
  spec: written,
  base: branch,
  signal,
  onProgress,
}: TrialRequest): Promise<Trial> {
  const spec = withDefaults(written);
  const project = projectSettings(repo, folder);
  const { hours } = project.settings.limits;
  const base = await resolveBase(repo, branch);
  await using workspace = await openWorkspace({
    repo,
    project,
    commit: base.commit,
    tools: [spec.measure, spec.holdout ?? ''],
  });

  claim(workspace.folders, null);
  const tree = await workspace.startFrom(base, null);
  const { setup, test } = await commandsAt(repo, project, base);
  const outputFolder = mkdtempSync(join(tmpdir(), 'belay-trial-'));
  using _folder = { [Symbol.dispose]: () => rmSync(outputFolder, { recursive: true, force: true }) };
  await using executor = executorFor(workspace, project);
  const runner = new CommandRunner({
    workspace,
    executor,
    outputFolder,
    signal,
    onNews: (news) => onProgress(slurmWords(news)),
  });
  const request = { spec, tree, setup, timeoutMs: firstRunLimitMs(project.settings), trusted: true };
  const runs: { value: number; unit: string; ms: number }[] = [];
  const wanted = spec.repeats === 1 ? 1 : noiseSamples;
  const measureOnce = async (
    changes: Pick<MeasureRequest, 'command' | 'unit'>,
    preface = '',
  ): Promise<{ value: number; unit: string }> => {
    const result = await runner
      .despiteLosses(() => measure(runner, { ...request, ...changes }))
      .catch((error: unknown) => {
        throw signal.aborted ? new BelayError('wrong_state', 'The measurement was cancelled.') : error;
      });
    if ('problem' in result) {
      const note = `It ran on the last commit of ${base.branch}, and must print one line such as \`${spec.metric}: 41.7\`.`;
      throw new BelayError(
        'red_baseline',
        `${preface}${result.problem} ${note}\n${lastLines(result.run.tail, 15)}`.trim(),
      );
    }
    return result;
  };
  while (runs.length < wanted) {
    const began = runner.clock.monotonic();
    const result = await measureOnce({ command: spec.measure, unit: runs[0]?.unit });
    runs.push({ value: result.value, unit: result.unit, ms: runner.clock.monotonic() - began });
    onProgress(`Run ${runs.length} of ${wanted}: ${spec.metric} ${formatScore(result.value)}`);
  }
  if (spec.holdout) {
    onProgress('Trying the holdout');
    await measureOnce({ command: spec.holdout, unit: undefined }, 'The holdout could not be measured. ');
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
