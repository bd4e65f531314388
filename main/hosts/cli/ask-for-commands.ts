import { createInterface } from 'node:readline';
import type { CommandProposal } from '#shared/api/projects.ts';
import { api } from './session.ts';
import { columns, narrate } from './terminal.ts';

export const askAgentHint =
  '`belay setup --ask-agent` lets the agent work out the commands in the sandbox, for you to approve.';

/** The end of the input is a no. */
export async function confirm(question: string): Promise<boolean> {
  process.stderr.write(`${question} [y/N] `);
  const lines = createInterface({ input: process.stdin, terminal: false });
  const { value = '' } = (await lines[Symbol.asyncIterator]().next()) as { value?: string };
  lines.close();
  return /^y(es)?$/i.test(value.trim());
}

function commandRows({ setup, test, checks = [] }: CommandProposal['commands']): string[][] {
  return [['Setup', setup || 'none needed'], ['Tests', test], ...checks.map((check) => ['Check', check])];
}

export async function askForCommands(project: { repo: string; folder?: string }): Promise<void> {
  const { commands, evidence } = await api.projects.proposeCommands(project);
  process.stdout.write(`\nThe agent proposes:\n${columns(commandRows(commands), '  ')}\n\n`);
  narrate({ tone: 'good', text: `Belay ran them. ${evidence}` });
  const approved = await confirm('Judge all work in this project by these commands?');
  if (approved) await api.projects.save({ ...project, values: commands });
  process.stdout.write(approved ? 'Saved in your config.toml. Next: `belay doctor`.\n' : 'Nothing was saved.\n');
}
