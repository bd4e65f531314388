import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { installed } from '#main/system/platform/installation.ts';
import { demos } from './project.ts';
import type { Move, ScriptedModel, Turn } from './scripted-model.ts';

const offScript =
  'I am the demo’s scripted model, and I have no lines for this. Open a repository of your own to work with a real model.';

function play({ opening, step, task, attempt }: Turn): Move[] {
  if (step === 'rehearse') return [{ run: 'true' }, { say: 'ready' }];
  const campaigns: Record<string, Record<string, Move[]>> = Object.assign(
    {},
    ...Object.values(demos).map(({ sample }) =>
      parse(readFileSync(installed('assets', 'demo', 'script', `${sample}.yaml`), 'utf8')),
    ),
  );
  // A plan is drafted before its track has a name, which is then taken from the goal's heading.
  const name =
    /the (?:track|research) "(.+?)"/.exec(opening)?.[1] ??
    Object.keys(campaigns).find((it) => opening.toLowerCase().includes(it.replaceAll('-', ' ')));
  const lines = campaigns[name ?? ''];
  const reply =
    step === 'red' || step === 'green' ? `\n\n\`\`\`json\n${JSON.stringify({ blocked: offScript })}\n\`\`\`` : '';
  return lines?.[`${step} ${task} ${attempt}`] ?? lines?.[`${step} ${task}`] ?? [{ say: offScript + reply }];
}

/** Serves the demos' script on the loopback. */
export async function startDemoModel(): Promise<ScriptedModel> {
  const { startScriptedModel } = await import('./scripted-model.ts');
  return startScriptedModel(play, 8);
}
