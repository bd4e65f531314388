import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { AgentProfile } from '#main/runtime/agents/profile.ts';
import { loadRole } from '#main/runtime/agents/role.ts';
import { selectAgent, selectFallbacks } from '#main/runtime/agents/select.ts';
import { runBaseline } from '#main/runtime/gates/baseline.ts';
import { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { firstRunLimitMs } from '#main/runtime/gates/verdict.ts';
import { holdsNoTests } from '#main/runtime/gates/commands.ts';
import { MissingWallError, requiredWalls, wallWords, type Walls } from '#main/runtime/workspace/canary.ts';
import { openWorkspace } from '#main/runtime/workspace/open.ts';
import { claim } from '#main/runtime/workspace/pool.ts';
import type { SandboxedWorkspace } from '#main/runtime/workspace/sandboxed-workspace.ts';
import { git } from '#main/system/git/git.ts';
import { resolveBase } from '#main/system/git/repository.ts';
import { sandboxSupport } from '#main/system/platform/support.ts';
import { describeProjectGates } from '#main/system/protocol/gate-packs.ts';
import { listTracks } from '#main/system/tracks/find.ts';
import { advise, type Advice } from '#shared/advice.ts';
import type { RehearsalLine } from '#shared/api/projects.ts';
import { BelayError, toProblem } from '#shared/errors.ts';
import type { Setting, SettingChanges, SettingKey } from '#shared/schemas/project-settings.ts';
import type { Commands } from '#shared/schemas/settings.ts';
import { lastLines, listSome, plural } from '#shared/text.ts';
import { describeSource, settingLabels } from '#shared/wording/settings.ts';
import { commandsAt } from '../project/commands.ts';
import { openProject } from '../project/open.ts';
import { settingSources } from '../project/sources.ts';
import { executorFor } from '../runner/executor.ts';
import { checkAnswer, describeAgent, describeFallbacks, type Finding } from './agents.ts';
import { checkSlurm } from './slurm.ts';

export type RehearsedLine = Pick<RehearsalLine, 'name' | 'title' | 'state'> & Advice;

export interface Rehearsal {
  repo: string;
  folder?: string;
  agent?: string;
  changes?: SettingChanges;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  onLine: (line: RehearsedLine) => void;
}

/** Tries everything that a night needs, in the real sandbox. A line that fails carries its remedy. */
export async function rehearse({
  repo,
  folder: subfolder,
  agent,
  changes,
  env,
  signal,
  onLine,
}: Rehearsal): Promise<RehearsedLine[]> {
  const lines: RehearsedLine[] = [];
  const step = async (name: string, title: string, work: () => Promise<Finding> | Finding): Promise<boolean> => {
    onLine({ name, title, state: 'running', message: '' });
    const finding = await Promise.resolve()
      .then(work)
      .catch((error: unknown): Finding => ({ state: 'failed', detail: toProblem(error) }));
    const { state, detail } = typeof finding === 'string' ? ({ state: 'ok', detail: finding } as const) : finding;
    const line = { name, title, state, ...advise`${detail}` };
    lines.push(line);
    onLine(line);
    return line.state !== 'failed';
  };

  await using project = await openProject(repo, subfolder, changes);
  const base = await resolveBase(repo);
  await step('git', 'Git', () => checkGit(repo, base.branch));
  await step('tracks', 'Tracks', () => checkTracks(repo, subfolder));
  await step('gates', 'The project’s gates', () => describeProjectGates(repo));
  const found: { profile?: AgentProfile; workspace?: SandboxedWorkspace; walls?: Partial<Walls>; tree?: string } = {};
  const choice = { repo, project, role: loadRole('implementer'), name: agent, env };
  const { limits } = project.settings;
  await step('agent', 'Agent and model', () =>
    describeAgent((found.profile = selectAgent(choice)), limits, project.user),
  );
  const fallbacks: AgentProfile[] = [];
  if (found.profile && project.user.fallback) {
    const first = found.profile;
    await step('fallback', 'Fallback agents', () => {
      fallbacks.push(...selectFallbacks(choice, first));
      return describeFallbacks(fallbacks, limits);
    });
  }
  const confined = await step('sandbox', 'Sandbox', async () => {
    const request = { repo, project, commit: base.commit, needs: found.profile?.needs };
    const workspace = await openWorkspace(request).catch((error: unknown) => {
      if (error instanceof MissingWallError) found.walls = error.walls;
      throw error;
    });
    found.workspace = workspace;
    found.walls = workspace.walls;
    claim(workspace.folders, null);
    found.tree = await workspace.startFrom(base, null);
    return sandboxSupport(workspace.sandbox.helper);
  });
  await using workspace = found.workspace;
  for (const [wall, holds] of Object.entries(found.walls ?? {}) as [keyof Walls, boolean][]) {
    const state = holds ? 'ok' : requiredWalls.some((it) => it === wall) ? 'failed' : 'warning';
    await step(wall, wallWords[wall], () => ({ state, detail: holds ? '' : 'This wall does not hold here.' }));
  }
  const { tree, profile } = found;
  if (!confined || !workspace || !tree) return lines;

  const blocked = new Set<string>();
  using _blocked = workspace.sandbox.onBlockedHost((host) => blocked.add(host));
  const folder = mkdtempSync(join(tmpdir(), 'belay-doctor-'));
  try {
    await using executor = executorFor(workspace, project);
    const running = { workspace, executor, outputFolder: folder, signal };
    const { slurm } = project;
    const onWait = (message: string): void => onLine({ name: 'slurm', title: 'Slurm', state: 'running', message });
    // Tests that go to the cluster share this job.
    if (slurm) await step('slurm', 'Slurm', () => checkSlurm(running, slurm, onWait));
    const hasNoNode = slurm?.jobs.includes('tests') && lines.at(-1)?.state !== 'ok';
    await step('baseline', 'Setup and tests', async () => {
      if (hasNoNode) return { state: 'warning', detail: 'Not tried, since the tests need a node of the cluster.' };
      const runner = new CommandRunner(running);
      const commands = await commandsAt(repo, project, base);
      const tried = describeCommands(commands, await settingSources(repo, project, base));
      const timeoutMs = firstRunLimitMs(project.settings);
      const mayBeEmpty = (): Promise<boolean> => holdsNoTests(project, runner, tree);
      const { verdict, reason, run, advised } = await runner.despiteLosses(() =>
        runBaseline(runner, project, { tree, commands, timeoutMs, mayBeEmpty }),
      );
      if (verdict === 'pass')
        return run
          ? `${tried}${reason}`
          : { state: 'warning', detail: `${tried}${reason} Until there are, no task can be proven.` };
      const hosts = blocked.size > 0 ? ` The sandbox blocked ${listSome([...blocked])}.` : '';
      return {
        state: 'failed',
        detail: `${tried}${reason}${hosts}${advised ? '' : ' Mend that and commit, or change the command.'}\n${lastLines(run?.tail ?? '', 15)}`,
      };
    });
    await executor.release?.();
    const turn = { folder, signal, usd: limits.usd };
    if (profile) await step('model', 'The agent answers', () => checkAnswer(workspace, profile, turn));
    for (const [index, fallback] of fallbacks.entries())
      await step(`fallback_${index + 1}`, `The fallback ${fallback.name} answers`, () =>
        checkAnswer(workspace, fallback, turn),
      );
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
  return lines;
}

/** A line for each command, so that the result cannot be taken for another's. */
function describeCommands(commands: Commands, sources: Record<SettingKey, Setting>): string {
  return (['setup', 'test', 'checks'] as const)
    .flatMap((key) =>
      [commands[key] ?? []]
        .flat()
        .map((command) => `${settingLabels[key]} (${describeSource(sources[key])}): \`${command}\`\n`),
    )
    .join('');
}

async function checkGit(repo: string, base: string): Promise<Finding> {
  const [version = '', major = '0', minor = '0'] = /(\d+)\.(\d+)\S*/.exec((await git(repo, ['version'])).text) ?? [];
  if (Number(major) * 1000 + Number(minor) < 2038)
    throw new BelayError('environment', `Git ${version} cannot compute merges. Install 2.38 or later.`);
  return `Version ${version}. Campaigns start from the last commit of ${base}.`;
}

async function checkTracks(repo: string, folder?: string): Promise<Finding> {
  const tracks = await listTracks(repo, folder);
  const problem = tracks.find((track) => track.problem)?.problem;
  if (problem) return { state: 'warning', detail: problem };
  return tracks.length > 0
    ? `${plural(tracks.length, 'track')}: ${listSome(tracks.map(({ name }) => name))}.`
    : 'None yet. The agent can draft one from a sentence.';
}
