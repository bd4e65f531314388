import type { Command } from 'commander';
import { basename } from 'node:path';
import { printable } from '#main/system/platform/printable.ts';
import type { DiskUse } from '#shared/api/workspaces.ts';
import { formatBytes } from '#shared/text.ts';
import { describeUse } from '#shared/wording/campaign.ts';
import { helpGroups } from '../help-groups.ts';
import { api, print, repositoryOf, subcommand, type CommonOptions } from '../session.ts';

export function addCleanCommand(program: Command): void {
  subcommand(program, 'clean', 'show the workspaces’ disk use, and free those that hold no unmerged work')
    .helpGroup(helpGroups.upkeep)
    .option('--dry-run', 'only show it')
    .action(async (options: CommonOptions & { dryRun?: boolean }) => {
      const dry_run = options.dryRun ?? false;
      const use = await api.workspaces[dry_run ? 'usage' : 'clean']({ repo: await repositoryOf(options) });
      print(options, { dry_run, ...use }, diskText);
    });
}

function diskText({ workspaces, bytes, free_bytes, dry_run }: DiskUse & { dry_run: boolean }): string {
  if (workspaces.length === 0) return 'This repository has no workspaces.';
  const rows = workspaces.map((it) =>
    printable(`${basename(it.path).padEnd(4)}${formatBytes(it.bytes).padStart(8)}  ${describeUse(it)}`),
  );
  const share = `${formatBytes(free_bytes)} of ${formatBytes(bytes)}`;
  const summary = dry_run ? `\`belay clean\` would free ${share}.` : `Freed ${share}.`;
  const nothing = `Nothing to free, of ${formatBytes(bytes)}. Merge or discard a campaign to release its workspace.`;
  return [...rows, free_bytes > 0 ? summary : nothing].join('\n');
}
