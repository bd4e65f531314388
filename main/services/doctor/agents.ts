import { join } from 'node:path';
import { findAdapter, vendors } from '#main/runtime/agents/adapters.ts';
import type { AgentProfile } from '#main/runtime/agents/profile.ts';
import { remedyFor } from '#main/runtime/agents/remedies.ts';
import { AgentWorker } from '#main/runtime/agents/worker.ts';
import type { SandboxedWorkspace } from '#main/runtime/workspace/sandboxed-workspace.ts';
import { Transcript } from '#main/system/store/transcript.ts';
import { advise, byDoor, joinAdvice, type Advice } from '#shared/advice.ts';
import { isVendorAgent } from '#shared/agents/providers.ts';
import type { RehearsalLine } from '#shared/api/projects.ts';
import type { Settings, UserConfig } from '#shared/schemas/settings.ts';
import { agentWords, dollarWarning, toolCallAdvice } from '#shared/wording/agents.ts';

export type Finding = string | { state: RehearsalLine['state']; detail: string | Advice };

// A local model may first have to be loaded, and then read some 8,000 tokens of instructions on a CPU.
const patienceMinutes = 5;

export function describeAgent(profile: AgentProfile, limits: Settings['limits'], { model }: UserConfig): Finding {
  const { name, builtIn } = profile;
  const vendor = builtIn && isVendorAgent(name) ? vendors[name] : null;
  const unusedModel =
    vendor && model && !profile.model && `"${model}" is not one of its models, so it uses its default.`;
  const unpinned =
    vendor &&
    !findAdapter(vendor)?.pinned &&
    advise`It is the one on your PATH. Belay is tested with ${vendor.adapter.version}${byDoor(`, which \`belay install ${name}\` adds`, '')}.`;
  return {
    state: unusedModel || dollarWarning(profile, limits) ? 'warning' : 'ok',
    detail: joinAdvice(
      [agentWords(profile, limits), unusedModel, unpinned].flatMap((it) => it || []),
      ' ',
    ),
  };
}

export function describeFallbacks(profiles: AgentProfile[], limits: Settings['limits']): Finding {
  if (profiles.length === 0) return { state: 'warning', detail: 'The only fallback is the chosen agent itself.' };
  return {
    state: profiles.some((profile) => dollarWarning(profile, limits)) ? 'warning' : 'ok',
    detail: profiles.map((profile) => agentWords(profile, limits)).join('\n'),
  };
}

export async function checkAnswer(
  workspace: SandboxedWorkspace,
  profile: AgentProfile,
  { folder, signal, usd = Infinity }: { folder: string; signal: AbortSignal; usd?: number },
): Promise<Finding> {
  using transcript = new Transcript(join(folder, 'transcript.jsonl'));
  await using worker = new AgentWorker(workspace, profile, transcript);
  const text =
    'Step: rehearse | Task: 0 | Attempt: 1\n\nThis is a connection test. Run `true` once with your shell tool, then answer with the one word "ready".';
  const patience = AbortSignal.timeout(patienceMinutes * 60_000);
  const { failure, spend, tools } = await worker.turn(
    { conversation: 'rehearsal', opening: text, followUp: text },
    AbortSignal.any([signal, patience]),
    // With the project's limit, so that a model with no price is found out now.
    { allowance: { usd, tokens: Infinity } },
  );
  if (!failure && !patience.aborted) {
    const reports = spend.usd ? 'dollars' : spend.tokens ? 'tokens, and no dollars' : 'no spend';
    const counted = spend.usd === null ? 'tokens, and knows no price' : 'tokens and dollars';
    const metering = profile.gateway ? `Belay’s gateway counted its ${counted}.` : `It reported ${reports}.`;
    const detail = `It started in the sandbox and finished a turn. ${metering}`;
    if (tools?.used !== 0) return detail;
    const doubt = 'It was asked to run a command, and made no tool call that worked, so it may be unable to do a task.';
    return { state: 'warning', detail: `${detail}\n${doubt} ${toolCallAdvice}` };
  }
  const detail = failure
    ? advise`${failure.message}\n${remedyFor(profile, failure)}`
    : `It had not finished within ${patienceMinutes} minutes.\nThe model is too slow for a night’s work, or its server hangs. Check the server, or choose a faster model.`;
  return { state: 'failed', detail };
}
