import type { Command } from 'commander';
import { printable } from '#main/system/platform/printable.ts';
import { receivers, seedTitle } from '#shared/schemas/handoff.ts';
import { helpGroups } from '../help-groups.ts';
import { api, print, repositoryOf, subcommand, type CommonOptions } from '../session.ts';

export function addHandoffCommand(program: Command): void {
  subcommand(program, 'handoff <file>', 'file a seed in the inbox of the mode that takes it')
    .helpGroup(helpGroups.memory)
    .action(async (file: string, options: CommonOptions) => {
      const filed = await api.terminal.fileSeed({ repo: await repositoryOf(options), file });
      const { kind } = filed.seed;
      print(options, { ...filed, kind, target: receivers[kind] }, ({ seed, target, campaign }) =>
        printable(
          campaign
            ? `This seed has already been started, as ${campaign}.`
            : `Waiting in the ${target} inbox: ${seedTitle(seed)}\nRun \`belay\` to start it from the window.`,
        ),
      );
    });
}
