import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Prompt } from '#main/runtime/agents/worker.ts';
import { memoryView } from '#main/runtime/memory/briefing.ts';
import type { WorkspaceFolders } from '#main/runtime/workspace/layout.ts';
import { namesIn } from '#main/system/files/folders.ts';
import { renderPrompt } from '#main/system/protocol/prompts.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import type { TurnAction } from './mode.ts';

export function composePrompt(
  action: TurnAction,
  state: CampaignState,
  workspace: Pick<WorkspaceFolders, 'brief'>,
): Prompt {
  const { step, task, attempt, conversation } = action;
  const view = {
    ...action.view,
    ...memoryView(state, action.view),
    briefFolder: workspace.brief,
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

export function layDocuments({ brief }: WorkspaceFolders, documents: Record<string, string>): void {
  for (const name of namesIn(brief)) rmSync(join(brief, name));
  for (const [name, text] of Object.entries(documents)) writeFileSync(join(brief, name), text);
}
