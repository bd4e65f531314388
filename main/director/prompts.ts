import Mustache from 'mustache';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CampaignState } from '#shared/ledger/state.ts';
import type { Prompt } from '../agents/worker.ts';
import { memoryView } from '../memory/briefing.ts';
import { packText } from '../settings/packs.ts';
import { namesIn } from '../store/files.ts';
import type { Workspace } from '../workspace/layout.ts';
import type { TurnAction } from './mode.ts';

const template = (name: string): string => packText('prompts', `${name}.md`);

export function renderPrompt(name: string, view: Record<string, unknown>): string {
  return Mustache.render(template(name), view, template, { escape: String }).trim();
}

export function composePrompt(action: TurnAction, state: CampaignState, workspace: Pick<Workspace, 'brief'>): Prompt {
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

export function layDocuments({ brief }: Workspace, documents: Record<string, string>): void {
  for (const name of namesIn(brief)) rmSync(join(brief, name));
  for (const [name, text] of Object.entries(documents)) writeFileSync(join(brief, name), text);
}
