import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { stepLine } from '#main/engine/director/prompts.ts';
import { replyBlock } from '#main/engine/director/reply-block.ts';
import type { AgentProfile } from '#main/runtime/agents/profile.ts';
import { remedyFor } from '#main/runtime/agents/remedies.ts';
import { loadRole } from '#main/runtime/agents/role.ts';
import { selectAgent } from '#main/runtime/agents/select.ts';
import { AgentWorker } from '#main/runtime/agents/worker.ts';
import { CommandRunner } from '#main/runtime/gates/command-runner.ts';
import { firstRunLimitMs } from '#main/runtime/gates/verdict.ts';
import type { Allowance } from '#main/runtime/gateway/meter.ts';
import { LocalExecutor } from '#main/runtime/jobs/local.ts';
import { openWorkspace } from '#main/runtime/workspace/open.ts';
import { claim } from '#main/runtime/workspace/pool.ts';
import { filesAt } from '#main/system/git/objects.ts';
import { fromFolder } from '#main/system/git/project-folder.ts';
import { resolveBase, type Base } from '#main/system/git/repository.ts';
import { renderPrompt } from '#main/system/protocol/prompts.ts';
import { redact } from '#main/system/secrets/redact.ts';
import type { ProjectSettings } from '#main/system/settings/load.ts';
import { Transcript } from '#main/system/store/transcript.ts';
import { advise } from '#shared/advice.ts';
import type { CommandProposal } from '#shared/api/projects.ts';
import { BelayError } from '#shared/errors.ts';
import { fenced, keepEnd, listSome, plural } from '#shared/text.ts';
import { checkCommands, type Finding } from './check-commands.ts';
import { openProject } from './open.ts';
import { commandsAt } from './commands.ts';

export interface ProposalRequest {
  repo: string;
  folder?: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  onProgress: (text: string) => void;
}

interface Job extends ProposalRequest {
  project: ProjectSettings;
  base: Base;
  profile: AgentProfile;
  outputFolder: string;
  /** What is left of the project's limits. */
  allowance: Allowance;
}

const mostTries = 3;
const longestCommand = 1000;
const sourcePath =
  /^(\.github\/workflows\/|\.circleci\/|\.ci\/|\.gitlab-ci|\.travis|azure-pipelines|Jenkinsfile|readme|contributing)/i;

// A person approves these by reading them, so nothing in one may be invisible or push the rest out of sight.
const command = z
  .string()
  .trim()
  .max(longestCommand)
  .regex(/^(?!.* {9})[^\p{C}\p{Zl}\p{Zp}]*$/u, 'expected one line of visible characters');
const answerSchema = z.object({
  setup: command.nullish(),
  test: command.nullable(),
  checks: z.array(command.min(1)).max(10).nullish(),
});

/** Has the agent work out a project's commands in the sandbox, and checks them. It saves nothing. */
export async function proposeCommands(request: ProposalRequest): Promise<CommandProposal> {
  const { repo, env, onProgress } = request;
  await using project = await openProject(repo, request.folder);
  const profile = selectAgent({ repo, project, role: loadRole('implementer'), env });
  const base = await resolveBase(repo);
  const outputFolder = mkdtempSync(join(tmpdir(), 'belay-commands-'));
  using _folder = { [Symbol.dispose]: () => rmSync(outputFolder, { recursive: true, force: true }) };
  const { usd = Infinity, tokens = Infinity } = project.settings.limits;
  const job: Job = { ...request, project, base, profile, outputFolder, allowance: { usd, tokens } };

  let earlier = '';
  for (let attempt = 1; attempt <= mostTries; attempt++) {
    onProgress(attempt === 1 ? 'The agent is reading the CI files and the README.' : 'The agent is trying again.');
    const said = await askAgent(job, attempt, earlier);
    const block = replyBlock(said, ['setup', 'test', 'checks']);
    const answer = answerSchema.safeParse('json' in block ? block.json : undefined);
    if (!answer.success) {
      const why = 'problem' in block ? block.problem : block.json ? z.prettifyError(answer.error) : 'it has no block';
      earlier = `The answer could not be used: ${why}.`;
      continue;
    }
    const { setup, test, checks } = answer.data;
    if (!test) throw notFound(`The agent found no way to run the tests. In its own words:\n${keepEnd(said, 2000)}`);
    const commands = { setup: setup ?? '', test, ...(checks?.length && { checks }) };
    onProgress(`Checking \`${test}\` on a clean checkout.`);
    const { passed, text } = await check(job, commands);
    if (passed) return { commands, evidence: text };
    earlier = `${JSON.stringify(commands)}\n${fenced(text, 'text')}`;
  }
  throw notFound(`None of the agent’s ${mostTries} answers passed Belay’s check. The last:\n${earlier}`);
}

function notFound(why: string): BelayError {
  return new BelayError(
    'no_test_command',
    `${why}\nNothing was saved. Set \`test\` yourself, in Settings or belay.toml.`,
  );
}

async function askAgent(job: Job, attempt: number, earlier: string): Promise<string> {
  const { repo, project, base, profile, signal, allowance } = job;
  const files = await filesAt(repo, base.commit);
  const sources = files.paths.filter((path) => [path, fromFolder(job.folder, path)].some((it) => sourcePath.test(it)));
  await using workspace = await openWorkspace({ repo, project, commit: base.commit, needs: profile.needs });
  claim(workspace.folders, null);
  const tree = await workspace.startFrom(base, null);
  using transcript = new Transcript(join(job.outputFolder, 'transcript.jsonl'));
  transcript.secrets = workspace.spellings;
  await using agent = new AgentWorker(workspace, profile, transcript);
  const instruction = renderPrompt('find-commands', {
    sources: listSome(sources, 20),
    folder: job.folder,
    earlier,
    reportVariable: '$BELAY_REPORT',
  });
  const text = redact(`${stepLine('commands', '0', attempt)}\n\n${instruction}`, workspace.spellings);
  const minutes = project.settings.failcount.no_progress_minutes;
  const timeLimit = AbortSignal.timeout(Math.ceil(minutes * 60_000));
  workspace.workTree.markDirty();
  const prompt = { conversation: 'commands', opening: text, followUp: text };
  const result = await agent.turn(prompt, AbortSignal.any([signal, timeLimit]), { allowance });
  await agent.stop();
  await workspace.workTree.scrub(tree, { ignored: true });
  signal.throwIfAborted();

  const { failure, spend, overspent } = result;
  job.allowance = { usd: allowance.usd - (spend.usd ?? 0), tokens: allowance.tokens - (spend.tokens ?? 0) };
  if (failure) throw new BelayError('environment', advise`${failure.message}\n${remedyFor(profile, failure)}`);
  if (overspent) throw notFound('The agent spent the project’s budget before it had an answer.');
  if (timeLimit.aborted) throw notFound(`The agent had no answer after ${plural(minutes, 'minute')}.`);
  return result.text;
}

/** In a workspace that is opened as it will be once the commands are saved, since they decide which tools it gets. */
async function check(job: Job, proposed: CommandProposal['commands']): Promise<Finding> {
  const { repo, base, outputFolder, signal } = job;
  const own = job.project.settings;
  const project = { ...job.project, settings: { ...own, commands: { ...own.commands, ...proposed } } };
  await using workspace = await openWorkspace({ repo, project, commit: base.commit });
  claim(workspace.folders, null);
  const tree = await workspace.startFrom(base, null);
  const runner = new CommandRunner({ workspace, executor: new LocalExecutor(workspace), outputFolder, signal });
  const commands = await commandsAt(repo, project, base);
  const timeoutMs = firstRunLimitMs(own);
  return await checkCommands(runner, project.settings, { tree, commands, timeoutMs });
}
