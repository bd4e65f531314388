import type { Command } from 'commander';
import { printable } from '#main/system/platform/printable.ts';
import type { RunRequest } from '#shared/api/run-request.ts';
import { BelayError } from '#shared/errors.ts';
import { exitCodeOfRun, type Campaign } from '#shared/ledger/summary.ts';
import { abortedBanner, campaignText } from '../campaign-text.ts';
import { helpGroups } from '../help-groups.ts';
import { LiveProgress } from '../live-progress.ts';
import { api, campaignId, connect, print, projectOf, subcommand, type CommonOptions } from '../session.ts';
import { runSeveral } from '../several.ts';
import { narrate } from '../terminal.ts';

type RunInput = Partial<RunRequest> & { repo: string };
type RunOptions = CommonOptions & Partial<RunRequest> & { detach?: boolean };

function withRunnerFlags(command: Command): Command {
  return command
    .option('--toast', 'show a desktop notification when it needs you')
    .option('--detach', 'leave it running in the background, once it is queued or its baseline has passed');
}

function withStartFlags(command: Command): Command {
  return withRunnerFlags(command)
    .option('--resume', 'go on with the unfinished campaign of that name')
    .option('--hint <text>', 'advice for the agent’s next turn')
    .option('--agent <name>', 'opencode, claude, codex, gemini, or a name under [agents] in config.toml')
    .option('--base <branch>', 'the branch to start from (default: the one checked out)');
}

export function addRunCommands(program: Command): void {
  withStartFlags(
    subcommand(program, 'run [tracks...]', 'carry out tracks, each given by name or by its plan’s path').helpGroup(
      helpGroups.start,
    ),
  )
    .option('--goal <text>', 'have the agent draft the plan, for you to approve')
    .option('--issue <number-or-url>', 'make the track from an issue on your forge, for you to approve')
    .action(async (tracks: string[], options: RunOptions) => {
      const input = { ...options, ...(await projectOf(options)) };
      if (tracks.length > 1) await runSeveral({ ...input, tracks }, options);
      else await run({ ...input, track: tracks[0] }, options);
    });

  withStartFlags(
    subcommand(program, 'research [name]', 'improve the metric of a [research.<name>] table, by experiment').helpGroup(
      helpGroups.start,
    ),
  )
    .option('--goal <text>', 'have the agent draft a benchmark, for you to approve')
    .option('--dry-run', 'only try the measurement, and show its noise and how many experiments fit')
    .action(async (track: string | undefined, options: RunOptions & { dryRun?: boolean }) => {
      const project = await projectOf(options);
      if (!options.dryRun) return run({ ...options, mode: 'autoresearch', track, ...project }, options);
      if (track === undefined || options.goal !== undefined)
        throw new BelayError('usage', '--dry-run needs the name of a [research.<name>] table, and no --goal.');
      const trial = await api.research.trial({ ...project, research: track, base: options.base });
      print(options, trial, ({ summary, warnings }) => printable([summary, ...warnings].join('\n')));
    });

  withRunnerFlags(
    subcommand(program, 'approve <id>', 'pass the human gate that a campaign waits at, and go on').helpGroup(
      helpGroups.start,
    ),
  ).action(async (wanted: string, options: RunOptions) => {
    const { id, repo, mode } = await api.campaigns.approve({ id: await campaignId(wanted, options) });
    await run({ id, repo, mode, toast: options.toast }, options);
  });

  withRunnerFlags(
    subcommand(
      program,
      'demo [mode]',
      'run a sample campaign, with no account and no network: autodev (the default) or research',
    ).helpGroup(helpGroups.start),
  ).action(async (wanted: string = 'autodev', options: RunOptions) => {
    const mode = wanted === 'research' ? 'autoresearch' : wanted;
    if (mode !== 'autodev' && mode !== 'autoresearch')
      throw new BelayError('usage', `There is no demo "${wanted}". Use autodev or research.`);
    const { repo, track } = await api.terminal.createDemo({ mode });
    narrate({
      tone: 'plain',
      text: `The demo works in ${repo}\nOpenCode, the sandbox and the tests are real. The model is a script.`,
    });
    await run({ repo, mode, track, toast: options.toast }, options);
  });
}

async function run(request: RunInput, options: RunOptions): Promise<void> {
  const campaign = await (options.detach ? api.terminal.runDetached(request) : inForeground(request));
  if (campaign.status === 'gave_up') process.stderr.write(`\n${abortedBanner(campaign)}\n`);
  print(options, campaign, (it) => `\n${campaignText(it)}`);
  process.exitCode = exitCodeOfRun(campaign.status);
}

async function inForeground(request: RunInput): Promise<Campaign> {
  using progress = new LiveProgress();
  const { terminal } = connect((event) => {
    if (event.type === 'row') progress.show(event.row);
    if (event.type === 'progress') progress.say(event.line);
  });
  return await terminal.run(request);
}
