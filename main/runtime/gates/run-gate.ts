import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { CappedLog } from '#main/system/files/capped-log.ts';
import type { LaneLedger } from '#main/system/store/lane-ledger.ts';
import { isOwnRow } from '#shared/ledger/lane.ts';
import { mergeSubject, type LaneState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { findGate } from '#shared/schemas/pack.ts';
import { keepStart, listSome } from '#shared/text.ts';
import type { CommandRun, CommandRunner } from './command-runner.ts';
import { commandsFor } from './commands.ts';
import { keepArtifacts } from './keep-artifacts.ts';
import { sample } from './sample.ts';
import { commandLimitMs, howItFailed, setupFailed, type Check, type Verdict } from './verdict.ts';

export interface GateRun {
  ledger: LaneLedger;
  runner: CommandRunner;

  gate: string;
  subject: string;
  check: Check;
}

/** Runs one check, and records its receipt. */
export async function runGate({ ledger, runner, gate, subject, check }: GateRun): Promise<Verdict> {
  const { clock } = runner;
  const name = String(ledger.state.seq + 1);
  const output = `${name}.log`;
  const path = join(ledger.files.output, output);
  const notice = `\n[This log is capped at ${limits.commandLogBytes / 1024 ** 2} MB. Only the end of each command follows.]\n`;
  using log = new CappedLog(path, limits.commandLogBytes, notice);
  ledger.append({ type: 'gate_started', gate, subject, output });
  const began = clock.monotonic();
  runner.gate = {
    log,
    recordJob: ({ id, tree, command }) => ledger.append({ type: 'job_started', id, subject, tree, command }),
    recordNews: (news) => ledger.append({ type: 'slurm_job', subject, ...news }),
  };
  const verdict = await judge(runner, () => check(ledger.state, runner)).finally(() => (runner.gate = null));
  const { run, results } = verdict;
  if (results) runner.saveResults(`${name}.tests.json`, results);
  const facts = verdict.facts ?? {};
  const logged = statSync(path).size > 0;
  ledger.append({
    type: 'receipt',
    subject,
    gate,
    command: run?.command ?? null,
    tree: verdict.tree,
    exit_code: run?.exitCode ?? null,
    verdict: verdict.verdict,
    recorded_at: new Date(clock.now()).toISOString(),
    output_sha256: logged ? createHash('sha256').update(readFileSync(path)).digest('hex') : null,
    sandbox: { ...runner.workspace.confinement, ...(run?.slurm?.walls && { walls: run.slurm.walls }) },
    reason: keepStart(verdict.reason, 4000),
    output: logged ? output : null,
    tail: run && (verdict.verdict !== 'pass' || run.exitCode !== 0) ? run.tail : '',
    duration_ms: Math.round(clock.monotonic() - began),
    tests: results
      ? {
          passed: results.passed.length,
          failed: results.failed.length,
          skipped: results.skipped.length,
          failing: sample(results.failed),
          results: `${name}.tests.json`,
        }
      : null,
    artifacts: keepArtifacts(run?.artifacts, ledger.files.output, ledger.state.receipts, runner.workspace.spellings),
    facts: facts.names ? { ...facts, names: sample(facts.names) } : facts,
  });
  return verdict;
}

/** A check may need what the tests wrote, so a failure after a killed runner's results is not believed. */
async function judge(runner: CommandRunner, check: () => ReturnType<Check>): Promise<Verdict> {
  const verdict = await runner.despiteLosses(check);
  const inDoubt = verdict.verdict !== 'pass' && runner.earlier.wereFollowed;
  runner.earlier.set([]);
  return inDoubt ? runner.despiteLosses(check) : verdict;
}

export function changedUnderneath(tree: string, paths: string[], run: Verdict['run']): Verdict {
  const reason = `There is no verdict, because the commands changed tracked files while they ran: ${listSome(paths)}.`;
  return { verdict: 'none', reason, tree, run };
}

/** The check for a gate that has only a `command`. Nothing that an agent left beside the tree can sway it. */
export function commandCheck(command: string, tree: string): Check {
  return async (state, runner) => {
    const timeoutMs = commandLimitMs(state);
    if (mayHoldLeftovers(state)) await runner.cleanCheckout(tree);
    const failedSetup = await runner.setUp(tree, (await commandsFor(state, runner, tree)).setup, timeoutMs);
    if (failedSetup) return setupFailed(tree, failedSetup);
    const work = (): Promise<CommandRun> => runner.run(command, timeoutMs);
    // An experiment's code must leave nothing for a measurement to find.
    const discards = state.research.spec && state.lane.lastTurn;
    const { result: run, changed } = await runner.onTree(
      tree,
      discards ? () => runner.workspace.discardWrites(work) : work,
    );
    if (changed.length > 0) return changedUnderneath(tree, changed, run);
    const passed = run.exitCode === 0;
    return {
      verdict: passed ? 'pass' : 'fail',
      reason: passed ? `\`${command}\` passed.` : `${howItFailed(run)}.`,
      tree,
      run,
    };
  };
}

/** Whether the workspace has yet to be cleaned since an agent last worked in it. A merge is judged in a clean one. */
function mayHoldLeftovers({ receipts, start, lane }: LaneState): boolean {
  const { lastTurn, open } = lane;
  if (!lastTurn || (open?.type === 'gate_started' && open.subject === mergeSubject)) return false;
  const cleans = (gate: string): boolean => gate === 'clean-checkout' || !!findGate(start.pack, gate)?.command;
  return !receipts.some((it) => it.seq > lastTurn.seq && cleans(it.gate) && isOwnRow(lane, it));
}
