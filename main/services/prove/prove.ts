import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { compareTrees } from '#main/engine/proof/compare.ts';
import { doubtsInDiff } from '#main/engine/proof/diff-doubts.ts';
import { tryMutants } from '#main/engine/proof/mutate.ts';
import { splitChange } from '#main/engine/proof/sides.ts';
import type { Submission } from '#main/engine/proof/submission.ts';
import { weigh } from '#main/engine/proof/verdict.ts';
import { runBaseline } from '#main/runtime/gates/baseline.ts';
import { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { holdsNoTests } from '#main/runtime/gates/commands.ts';
import type { SuiteResults } from '#main/runtime/gates/suite-results.ts';
import { runWithFlakeRetry } from '#main/runtime/gates/suite.ts';
import { firstRunLimitMs, type Verdict } from '#main/runtime/gates/verdict.ts';
import { detectCommands } from '#main/runtime/toolchains/detect.ts';
import { openWorkspace } from '#main/runtime/workspace/open.ts';
import { claim } from '#main/runtime/workspace/pool.ts';
import { readText } from '#main/system/git/objects.ts';
import { filesIn, fromTop } from '#main/system/git/project-folder.ts';
import { fetchRefs, treeOf } from '#main/system/git/refs.ts';
import { redactData } from '#main/system/secrets/redact.ts';
import { settingsFrom } from '#main/system/settings/load.ts';
import type { ProvedChange, ProveRequest } from '#shared/api/prove.ts';
import { BelayError } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import type { Doubt } from '#shared/proof/doubts.ts';
import { doubtsOf } from '#shared/proof/opinion.ts';
import type { Settings } from '#shared/schemas/settings.ts';
import { lastLines, shortHash } from '#shared/text.ts';
import type { Narration } from '#shared/wording/narration.ts';
import { slurmWords } from '#shared/wording/slurm.ts';
import { findSecrets, secretWords } from '../review/secrets.ts';
import { executorFor } from '../runner/executor.ts';
import { chooseReviewer, opinionAsker, type AskOpinion } from './opinion.ts';
import { resolveRange } from './range.ts';

export interface ProveObserver {
  signal: AbortSignal;
  onProgress: (line: Narration) => void;
}

/** What one change hands on to the next. */
interface Previous {
  commit: string;
  tree: string;
  results: SuiteResults | null;
}

interface Judge {
  runner: CommandRunner;
  settings: Settings;
  /** The start of the range's. Null if it has none, and each change's own is used. */
  test: string | null;
  checks: string[];
  timeoutMs: number;
  askOpinion?: AskOpinion;
}

/** Judges commits by the commands and settings at the start of their range, so that their author cannot choose the judge. */
export async function prove(
  { repo, folder, range, each, task }: ProveRequest,
  { signal, onProgress }: ProveObserver,
): Promise<ProvedChange[]> {
  const { from, commits } = await resolveRange(repo, range);
  const changes = each ? commits : commits.slice(-1);
  if (changes.length > limits.provedCommits)
    throw new BelayError(
      'usage',
      `--each takes ${limits.provedCommits} commits at most, and this range has ${changes.length}. Give a shorter one.`,
    );
  const project = settingsFrom(
    repo,
    {
      name: `belay.toml at ${shortHash(from)}`,
      text: await readText(repo, `${from}:${fromTop(folder, 'belay.toml')}`),
    },
    folder,
  );
  const { settings } = project;
  const reviewer = task === undefined ? undefined : chooseReviewer(repo, project);
  const tip = commits.at(-1)?.commit ?? from;
  await using workspace = await openWorkspace({ repo, project, commit: tip, needs: reviewer?.needs });
  const { gitDir } = workspace.folders;
  claim(workspace.folders, null);
  await fetchRefs(gitDir, repo, [`+${tip}:refs/belay/prove`]);
  using _ref = { [Symbol.dispose]: () => rmSync(join(gitDir, 'refs/belay/prove'), { force: true }) };
  const tree = await workspace.startFrom({ branch: 'prove', commit: from }, null);
  const outputFolder = mkdtempSync(join(tmpdir(), 'belay-prove-'));
  using _folder = { [Symbol.dispose]: () => rmSync(outputFolder, { recursive: true, force: true }) };
  await using executor = executorFor(workspace, project);
  const runner = new CommandRunner({
    workspace,
    executor,
    outputFolder,
    signal,
    secrets: reviewer?.secrets,
    onNews: (news) => onProgress({ tone: 'plain', text: slurmWords(news) }),
  });

  onProgress({ tone: 'plain', text: `Running setup and the tests at ${shortHash(from)}, where the range starts.` });
  const commands = await detectCommands(settings.commands, filesIn(await runner.git.files(tree), folder));
  const timeoutMs = firstRunLimitMs(settings);
  const mayBeEmpty = (): Promise<boolean> => holdsNoTests(project, runner, tree);
  const baseline = await runner.despiteLosses(() =>
    runBaseline(runner, project, { tree, commands, timeoutMs, mayBeEmpty }),
  );
  if (baseline.facts?.no_test_command) throw new BelayError('no_test_command', baseline.reason);
  const { checks } = baseline.facts?.commands ?? commands;
  const askOpinion =
    reviewer && task ? opinionAsker(workspace, reviewer, { task, folder: outputFolder, signal }) : undefined;
  const judge = { runner, settings, test: commands.test, checks, timeoutMs, askOpinion };

  const proved: ProvedChange[] = [];
  let previous: Previous = { commit: from, tree, results: baseline.results ?? null };
  for (const { commit, subject } of changes) {
    onProgress({ tone: 'plain', text: `Judging ${shortHash(previous.commit)}..${shortHash(commit)}.` });
    const after = await treeOf(gitDir, commit);
    const { results, ...verdict } = await runner.despiteLosses(() => judgeChange(judge, previous, after));
    if (verdict.proof === 'failed' && proved.length === 0 && baseline.verdict !== 'pass')
      throw redAtStart(from, baseline);
    const secrets = await findSecrets(repo, [commit, `^${previous.commit}`]);
    const doubts = [
      ...secrets.slice(0, limits.doubts).map((it): Doubt => ({ kind: 'secret', path: it.path, text: secretWords(it) })),
      ...verdict.doubts,
      ...(await workspace.rules.exposures(from, previous.tree, after)),
    ];
    proved.push({
      from: previous.commit,
      to: commit,
      ...redactData({ subject, ...verdict, doubts }, workspace.spellings),
    });
    previous = { commit, tree: after, results };
  }
  return proved;
}

function redAtStart(from: string, { reason, run }: Verdict): BelayError {
  const remedy = 'Start the range at a commit that passes, or set `setup` and `test` for this project in config.toml.';
  return new BelayError(
    'red_baseline',
    `The project is already red at ${shortHash(from)}, so the change cannot be judged. ${reason} ${remedy}\n${lastLines(run?.tail ?? '', 30)}`,
  );
}

type Judgement = Pick<ProvedChange, 'proof' | 'reason' | 'doubts' | 'evidence'> & Pick<Previous, 'results'>;

async function judgeChange(
  { runner, settings, test, checks, timeoutMs, askOpinion }: Judge,
  previous: Previous,
  after: string,
): Promise<Judgement> {
  const { tree: before, results: reference } = previous;
  if (before === after)
    return { proof: 'claimed', reason: 'It changes nothing.', doubts: [], evidence: null, results: reference };
  const detected = await detectCommands(settings.commands, filesIn(await runner.git.files(after), settings.folder));
  const commands = { ...detected, test: test ?? detected.test, checks };
  const submission: Submission = { before, after, commands, gateCommands: [], settings, reference, timeoutMs };
  const mayBeEmpty = (): Promise<boolean> => holdsNoTests({ settings }, runner, after);
  const {
    verdict,
    reason,
    run,
    results = null,
  } = await runWithFlakeRetry(runner, { tree: after, commands, timeoutMs, reference, mayBeEmpty }, reference);
  const unproved = async (proof: Judgement['proof'], why: string): Promise<Judgement> => {
    const doubts = await doubtsInDiff(runner.git, submission, await splitChange(runner.git, submission));
    return { proof, reason: why, doubts, evidence: null, results: results ?? reference };
  };
  if (verdict === 'fail') return unproved('failed', reason);
  if (verdict === 'none' || !run) return unproved('claimed', reason);
  if (!commands.test) return unproved('checked', reason);

  const passing = { results, quick: false };
  const { trees, failure } = await compareTrees(runner, submission, passing);
  if (failure) return unproved('failed', failure);
  const mutation =
    settings.proof.mutants > 0 && !trees.obstacle
      ? await tryMutants(runner, submission, passing, trees.failedBefore)
      : null;
  const opinion = await askOpinion?.(submission, weigh(trees, mutation, null, settings.proof).evidence);
  const { proof, evidence } = weigh(trees, mutation, opinion ?? null, settings.proof);
  const unanswered = opinion === null ? ' There is no second opinion, because the model gave no usable answer.' : '';
  return {
    proof,
    reason: evidence.reason + unanswered,
    doubts: [...trees.doubts, ...doubtsOf(opinion)],
    evidence,
    results,
  };
}
