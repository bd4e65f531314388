import Mustache from 'mustache';
import { packText } from './gate-packs.ts';

const template = (name: string): string => packText('prompts', `${name}.md`);

export function renderPrompt(name: string, view: Record<string, unknown>): string {
  return Mustache.render(template(name), view, template, { escape: String }).trim();
}
