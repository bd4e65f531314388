import { join } from 'node:path';
import { diffInPrompt, stepLine } from '#main/engine/director/prompts.ts';
import { readOpinion, reviewView } from '#main/engine/proof/opinion.ts';
import type { Submission } from '#main/engine/proof/submission.ts';
import type { AgentProfile } from '#main/runtime/agents/profile.ts';
import { loadRole } from '#main/runtime/agents/role.ts';
import { selectAgent, selectNamed } from '#main/runtime/agents/select.ts';
import { AgentWorker } from '#main/runtime/agents/worker.ts';
import type { SandboxedWorkspace } from '#main/runtime/workspace/sandboxed-workspace.ts';
import { renderPrompt } from '#main/system/protocol/prompts.ts';
import { redact, redactData } from '#main/system/secrets/redact.ts';
import type { ProjectSettings } from '#main/system/settings/load.ts';
import { Transcript } from '#main/system/store/transcript.ts';
import type { Evidence } from '#shared/proof/evidence.ts';
import type { Opinion } from '#shared/proof/opinion.ts';

/** Null when the model gives no usable answer. */
export type AskOpinion = (submission: Submission, evidence: Evidence) => Promise<Opinion | null>;

/** The user's `reviewer`, or else their agent. */
export function chooseReviewer(repo: string, project: ProjectSettings): AgentProfile {
  const choice = { repo, project, role: loadRole('implementer'), unbudgeted: true };
  return project.user.reviewer
    ? selectNamed(choice, project.user.reviewer, 'reviewer', 'cannot give a second opinion')
    : selectAgent(choice);
}

export function opinionAsker(
  workspace: SandboxedWorkspace,
  profile: AgentProfile,
  { task, folder, signal }: { task: string; folder: string; signal: AbortSignal },
): AskOpinion {
  return async ({ before, after }, evidence) => {
    const patch = redact(await workspace.git.patch(before, after), workspace.spellings);
    await workspace.workTree.checkout(after);
    workspace.writeBrief({ 'change.diff': patch });
    const view = {
      ...redactData(reviewView([task], evidence), workspace.spellings),
      briefFolder: workspace.briefFolder,
      diff: diffInPrompt(patch),
    };
    const text = [renderPrompt('review-brief', view), stepLine('review', '1', 1), renderPrompt('review', view)].join(
      '\n\n',
    );
    using transcript = new Transcript(join(folder, 'transcript.jsonl'));
    transcript.secrets = workspace.spellings;
    await using agent = new AgentWorker(workspace, profile, transcript);
    const timeLimit = AbortSignal.timeout(15 * 60_000);
    // Its edits go with the next checkout.
    workspace.workTree.markDirty();
    const result = await agent.turn(
      { conversation: 'review', opening: text, followUp: text },
      AbortSignal.any([signal, timeLimit]),
    );
    signal.throwIfAborted();
    return result.failure ? null : readOpinion(result.text);
  };
}
