import { Option, type Command } from 'commander';
import { printable } from '#main/system/platform/printable.ts';
import type { SetupResult } from '#shared/api/terminal.ts';
import { exitCodes } from '#shared/errors.ts';
import type { Task, TrackListing } from '#shared/schemas/track.ts';
import { graphOf } from '#shared/tasks/graph.ts';
import { listSome } from '#shared/text.ts';
import { describeSource } from '#shared/wording/settings.ts';
import { askAgentHint, askForCommands, confirm } from '../ask-for-commands.ts';
import { helpGroups } from '../help-groups.ts';
import { api, print, projectOf, repositoryIfAny, subcommand, type CommonOptions } from '../session.ts';
import { columns, paint } from '../terminal.ts';

export function addProjectCommands(program: Command): void {
  subcommand(program, 'setup', 'make the workspace and show the detected commands')
    .helpGroup(helpGroups.setUp)
    .option('--dry-run', 'show what it would do, and change nothing')
    .addOption(new Option('--ask-agent', 'let the agent work out the commands, for you to approve').conflicts('dryRun'))
    .action(async (options: CommonOptions & { dryRun?: boolean; askAgent?: boolean }) => {
      const project = await projectOf(options);
      const result = await api.terminal.setUp({ ...project, dryRun: options.dryRun });
      const proposal = options.json && options.askAgent ? await api.projects.proposeCommands(project) : undefined;
      print(options, { ...result, proposal }, setupText);
      if (options.json || options.dryRun) return;
      const offer = result.lacks_test_command && process.stdin.isTTY && process.stdout.isTTY;
      if (options.askAgent || (offer && (await confirm('Ask the agent now?')))) await askForCommands(project);
    });

  subcommand(program, 'doctor', 'rehearse everything that a night needs')
    .helpGroup(helpGroups.setUp)
    .option('--agent <name>', 'the agent to try')
    .action(async (options: CommonOptions & { agent?: string }) => {
      const checks = await api.projects.rehearse({ ...(await projectOf(options)), agent: options.agent });
      const ok = checks.every(({ state }) => state !== 'failed');
      print(options, { ok, checks }, () =>
        ok ? '\nReady for a night’s work.' : '\nNot ready: see the lines marked ✗.',
      );
      process.exitCode = ok ? exitCodes.done : exitCodes.refused;
    });

  subcommand(program, 'tracks [plan]', 'list the tracks and their tasks, or read one plan')
    .helpGroup(helpGroups.start)
    .action(async (plan: string | undefined, options: CommonOptions) => {
      const tracks =
        plan === undefined
          ? await api.projects.tracks(await projectOf(options))
          : [
              await api.terminal.readPlan({
                ...((await repositoryIfAny(options)) && (await projectOf(options))),
                plan,
              }),
            ];
      const listed = tracks.map(({ name, path, problem, tasks }) => ({
        name,
        path,
        problem,
        tasks: withNeeds(tasks).map(({ id, title, done, manual, needs }) => ({ id, title, done, manual, needs })),
      }));
      print(
        options,
        listed,
        () =>
          tracks.map(trackText).join('\n\n') ||
          'No tracks. Write a checklist in conductor/tracks/<name>/plan.md, or try `belay run --goal "…"`.',
      );
    });

  program
    .command('exec <command...>')
    .helpGroup(helpGroups.upkeep)
    .description('run a command in a workspace, inside the agent’s sandbox')
    .option('--repo <dir>', 'the repository (default: the one around the current folder)')
    .passThroughOptions()
    .action(async (command: string[], options: CommonOptions) => {
      process.exitCode = await api.terminal.exec({ ...(await projectOf(options)), command });
    });
}

/** `needs` are the open tasks that an open task needs directly. It is left out where the plan is silent. */
function withNeeds(tasks: Task[]): Task[] {
  const stated = graphOf(tasks, null, ({ done }) => done).filter(({ assumed }) => !assumed);
  const needs = new Map(stated.map((node) => [node.task.id, node.needs]));
  return tasks.map((task) => ({ ...task, needs: needs.get(task.id) }));
}

function trackText({ name, path, tasks, problem }: TrackListing): string {
  const rows = withNeeds(tasks).map(({ id, title, done, manual, needs }) => [
    done ? '[x]' : '[ ]',
    id,
    manual ? `${title} (for a person)` : needs ? `${title} (needs ${listSome(needs) || 'nothing'})` : title,
  ]);
  return `${paint('bold', name)}  ${paint('dim', path)}\n${printable(problem ?? '') || columns(rows, '  ') || '  No tasks.'}`;
}

function setupText(result: SetupResult): string {
  const { dry_run, workspace, created, state, hooks, shortcuts, commands, sources, base, folder } = result;
  const withSource = (key: 'setup' | 'test' | 'checks', text: string): string =>
    `${text} (${describeSource(sources[key])})`;
  const verb = created ? (dry_run ? 'would be cloned' : 'cloned') : dry_run ? 'would be refreshed' : 'refreshed';
  const facts = [
    ['Workspace', `${workspace} (${verb})`],
    ...(folder ? [['Project', folder]] : []),
    ['Base', base],
    ['Hooks', hooks.join(', ')],
    ['State', state],
    ...shortcuts.map((path) => ['Shortcut', path]),
    ['Setup', withSource('setup', commands.setup ?? 'none needed')],
    [
      'Tests',
      !commands.test && sources.test.own === null
        ? 'none found; set `test` in belay.toml'
        : withSource('test', commands.test ?? 'none'),
    ],
    ...commands.checks.map((check) => ['Check', withSource('checks', check)]),
  ];
  const next = result.lacks_test_command
    ? `There are test files, and no command that runs them. ${askAgentHint}`
    : !dry_run && 'Next: `belay doctor` rehearses a night, and `belay run TRACK` starts one.';
  return [columns(facts), next, dry_run && 'Nothing was changed.'].filter(Boolean).join('\n\n');
}
