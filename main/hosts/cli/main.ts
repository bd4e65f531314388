#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { printable } from '#main/system/platform/printable.ts';
import { BelayError, exitCodeFor, toProblem } from '#shared/errors.ts';
import manifest from '../../../package.json' with { type: 'json' };
import { askAgentHint } from './ask-for-commands.ts';
import { commandAdders } from './commands/index.ts';
import { openWindowOrServe } from './commands/serve.ts';
import { groupItems } from './help-groups.ts';
import type { CommonOptions } from './session.ts';
import { paint } from './terminal.ts';

const program = new Command('belay')
  .description(
    'Lets a coding agent work unattended in a sandbox, and checks what it did. With no command, opens the window, or serves the panel where there can be none.',
  )
  .version(manifest.version)
  .option('--repo <dir>', 'the repository to open')
  .option('--json', 'print one JSON document')
  .enablePositionalOptions()
  .allowExcessArguments()
  .exitOverride()
  .configureHelp({ groupItems })
  .addHelpText('after', '\n`belay COMMAND --help` lists a command’s flags. An id can also be a track’s name.')
  .configureOutput({ outputError: () => {} })
  .hook('preAction', (_, command) => {
    // These two may also stand before the command's name.
    for (const [name, value] of Object.entries(program.opts()))
      if (command.getOptionValue(name) === undefined) command.setOptionValue(name, value);
  })
  .action(async (options: CommonOptions) => {
    const [unknown] = program.args;
    if (unknown !== undefined)
      throw new BelayError('usage', `There is no command "${unknown}". \`belay --help\` lists them.`);
    await openWindowOrServe(options);
  });

for (const addCommands of commandAdders) addCommands(program);
for (const command of program.commands) command.allowExcessArguments(false);

// A reader that has gone away, as `head` does, must not take a campaign down with it.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  await program.parseAsync(process.argv, { from: 'node' });
} catch (error) {
  if (!(error instanceof CommanderError && error.exitCode === 0)) report(error);
}

function report(error: unknown): void {
  const usage =
    error instanceof CommanderError &&
    new BelayError('usage', `${error.message.replace(/^error: /, '')}. Add --help to see the usage.`);
  const problem = toProblem(usage || error);
  const ownArgs = process.argv.slice(0, process.argv.includes('--') ? process.argv.indexOf('--') : undefined);
  const { code, message } = problem;
  if (ownArgs.includes('--json')) process.stdout.write(`${JSON.stringify({ error: { code, message } }, null, 2)}\n`);
  const text =
    problem.code === 'bug' && error instanceof Error ? `This is a bug in Belay.\n${error.stack}` : problem.message;
  process.stderr.write(`${paint('red', 'belay:', process.stderr)} ${printable(text)}\n`);
  if (problem.code === 'no_test_command' && !ownArgs.includes('setup')) process.stderr.write(`${askAgentHint}\n`);
  process.exitCode = exitCodeFor(problem);
}
