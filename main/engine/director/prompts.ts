import type { Prompt } from '#main/runtime/agents/worker.ts';
import { memoryView } from '#main/runtime/memory/briefing.ts';
import { renderPrompt } from '#main/system/protocol/prompts.ts';
import type { LaneState } from '#shared/ledger/state.ts';
import type { TurnAction } from './mode.ts';

export function composePrompt(action: TurnAction, state: LaneState, briefFolder: string): Prompt {
  const { step, task, attempt, conversation } = action;
  const view = {
    ...action.view,
    ...memoryView(state, action.view),
    briefFolder,
    hints: state.hints.map(({ text }) => text),
  };
  const render = (name: string): string => renderPrompt(name, view);
  const header = `Step: ${step} | Task: ${task} | Attempt: ${attempt}`;
  const instruction = [render(action.instruction), render('hints')].filter(Boolean).join('\n\n');
  return {
    conversation,
    opening: [header, render(action.brief), instruction].join('\n\n'),
    followUp: [header, instruction].join('\n\n'),
  };
}
