import type { Command } from 'commander';
import { printable } from '#main/system/platform/printable.ts';
import type { DeployedFile, Deployment, PacksReport } from '#shared/api/terminal.ts';
import { BelayError, exitCodes } from '#shared/errors.ts';
import { plural } from '#shared/text.ts';
import { helpGroups } from '../help-groups.ts';
import { api, print, subcommand, type CommonOptions } from '../session.ts';
import { columns, marked } from '../terminal.ts';

export function addPackCommands(program: Command): void {
  const packs = program
    .command('packs')
    .helpGroup(helpGroups.upkeep)
    .description('check the protocol, or deploy it to a bare OpenCode')
    .allowExcessArguments(false)
    .option('--json', 'print one JSON document')
    .action(() => {
      throw new BelayError('usage', 'Give `belay packs check` or `belay packs deploy DIR`.');
    });

  subcommand(packs, 'check', 'hold the protocol to its six criteria')
    .option('--packs <dir>', 'check this copy of the packs folder')
    .option('--deployed <dir>', 'verify this deployment, instead of a fresh one')
    .action(async (_, command: Command) => {
      const options = command.optsWithGlobals<CommonOptions & { packs?: string; deployed?: string }>();
      const report = await api.terminal.checkPacks({ packs: options.packs, deployed: options.deployed });
      print(options, report, reportText);
      if (Object.values(report.criteria).includes(false)) process.exitCode = exitCodes.badInput;
    });

  subcommand(packs, 'deploy <dir>', 'write the cards, the skill and the command into an OpenCode settings folder')
    .option('--dry-run', 'say what would change, and change nothing')
    .action(async (folder: string, _, command: Command) => {
      const options = command.optsWithGlobals<CommonOptions & { dryRun?: boolean }>();
      if (!folder) throw new BelayError('usage', 'Give the folder to deploy to, such as ~/.config/opencode.');
      print(options, await api.terminal.deployPacks({ folder, dryRun: options.dryRun }), deploymentText);
    });
}

function reportText({ problems }: PacksReport): string {
  return Object.entries(problems)
    .map(([name, found]) => marked({ tone: found.length > 0 ? 'bad' : 'good', text: [name, ...found].join('\n') }))
    .join('\n');
}

const driftWords: Record<NonNullable<DeployedFile['drift']>, string> = {
  edited: 'you changed it. Delete it to get the current one',
  foreign: 'it was there already. Move it to get the protocol’s',
  deleted: 'it had been deleted',
  outdated: 'its source has changed',
  retired: 'it is no longer part of the protocol',
};

function deploymentText({ folder, files, dry_run }: Deployment): string {
  const rows = files.flatMap(({ action, path, drift }) =>
    action === 'none' ? [] : [[action, path, drift ? `drift: ${driftWords[drift]}` : '']],
  );
  if (rows.length === 0) return printable(`${folder} is up to date.`);
  const kept = files.filter(({ action }) => action === 'keep').length;
  const summary = dry_run
    ? `Nothing was written to ${folder}.`
    : `Deployed to ${folder}${kept > 0 ? `, but for ${plural(kept, 'file')} of yours` : ''}.`;
  return `${columns(rows)}\n\n${printable(summary)}`;
}
