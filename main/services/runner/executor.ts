import type { Executor } from '#main/runtime/jobs/job.ts';
import { LocalExecutor } from '#main/runtime/jobs/local.ts';
import { SlurmExecutor } from '#main/runtime/jobs/slurm/executor.ts';
import type { SandboxedWorkspace } from '#main/runtime/workspace/sandboxed-workspace.ts';
import type { ProjectSettings } from '#main/system/settings/load.ts';
import { ownProgram } from './own-program.ts';

/** What runs a workspace's jobs: the project's cluster if it has one, and else this machine. */
export function executorFor(
  workspace: SandboxedWorkspace,
  { slurm, settings }: ProjectSettings,
): Executor & AsyncDisposable {
  return slurm
    ? new SlurmExecutor(workspace, { ...slurm, program: ownProgram('slurm-node'), limits: settings.limits })
    : new LocalExecutor(workspace);
}
