import { JobLostError, type Job } from '#main/runtime/jobs/job.ts';
import { hasLanes } from '#shared/ledger/lane.ts';
import type { Context } from './context.ts';
import { adoptFiles, restoreFiles } from './resume.ts';

/**
 * Finishes the resume of a lane whose runner was killed with a job on a cluster. That job works in the lane's files, so
 * they are put back only once it has ended. The gate then runs again as usual, and is handed the job's result.
 */
export async function rejoinJobs(context: Context): Promise<void> {
  const { ledger, workspace, runner } = context;
  if (!workspace.takeBack) return;
  const jobs = runner.executor.leftBehind?.(ledger.state.lane.jobs?.ids ?? []) ?? [];
  const last = jobs.at(-1);
  if (last && (await endsCleanly(context, last))) runner.earlier.set(jobs);
  await workspace.takeBack();
  await adoptFiles(ledger.state, workspace);
  if (!hasLanes(ledger.state)) return restoreFiles(ledger.state, workspace);
  // Other lanes may be moving the branch, and this one follows it before its next action.
  await workspace.workTree.checkout(ledger.state.lane.tree);
  await workspace.copyGrantedFiles();
}

/** A result counts only if the job left the tree as it was, since the gate will not see what it did to the files. */
async function endsCleanly({ ledger, workspace, runner }: Context, job: Job): Promise<boolean> {
  const subject = ledger.state.lane.jobs?.subject ?? '';
  try {
    await runner.attach(
      job.id,
      () => {},
      (news) => ledger.append({ type: 'slurm_job', subject, ...news }),
    );
  } catch (error) {
    if (error instanceof JobLostError) return false;
    throw error;
  }
  const changes = await workspace.git.diff(job.tree, await workspace.workTree.snapshot());
  // The files that a measurement adds are thrown away in any case.
  return changes.every(({ status }) => status === 'A' && job.purpose === 'measure');
}
