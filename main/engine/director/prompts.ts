import type { Prompt } from '#main/runtime/agents/worker.ts';
import { memoryView } from '#main/runtime/memory/briefing.ts';
import type { Workspace } from '#main/runtime/workspace/workspace.ts';
import { renderPrompt } from '#main/system/protocol/prompts.ts';
import { redact, redactData } from '#main/system/secrets/redact.ts';
import { isAside } from '#shared/ledger/lane.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { fenced, keepStart } from '#shared/text.ts';
import type { TurnAction } from './mode.ts';

/** Puts the turn's documents in the workspace, and words its prompt. */
export async function preparePrompt(action: TurnAction, state: LaneState, workspace: Workspace): Promise<Prompt> {
  const { briefFolder } = workspace;
  const { spellings } = workspace;
  const patch = action.diff && redact(await workspace.git.patch(action.diff.from, action.diff.to), spellings);
  workspace.writeBrief({ ...redactData(action.documents, spellings), ...(patch && { 'change.diff': patch }) });
  const { step, task, attempt, conversation } = action;
  const hints = action.forReviewer || isAside(action) ? [] : state.hints;
  const view = {
    ...action.view,
    ...memoryView(state, action.view),
    briefFolder,
    diff: patch && diffInPrompt(patch),
    hints: hints.flatMap(({ seq, text }) => (seq > state.lane.hintedTo ? text : [])),
  };
  const render = (name: string): string => redact(renderPrompt(name, view), spellings);
  const header = stepLine(step, task, attempt);
  const instruction = [render(action.instruction), render('hints')].filter(Boolean).join('\n\n');
  return {
    conversation,
    // The brief begins with what never changes, so that a provider can cache it from one task to the next.
    opening: [render(action.brief), header, instruction].join('\n\n'),
    followUp: [header, instruction].join('\n\n'),
  };
}

export function stepLine(step: string, task: string, attempt: number): string {
  return `Step: ${step} | Task: ${task} | Attempt: ${attempt}`;
}

export function diffInPrompt(patch: string): string {
  return fenced(keepStart(patch, limits.diffCharsInPrompt), 'diff');
}
