import { join } from 'node:path';
import { direct } from '#main/engine/director/director.ts';
import { modes } from '#main/engine/modes/index.ts';
import { recordOf, type AgentProfile } from '#main/runtime/agents/profile.ts';
import { loadRole } from '#main/runtime/agents/role.ts';
import { selectAgents, selectReviewer } from '#main/runtime/agents/select.ts';
import { AgentWorker, type Agent } from '#main/runtime/agents/worker.ts';
import { noWorkspace } from '#main/runtime/workspace/layout.ts';
import { openWorkspace, type WorkspaceRequest } from '#main/runtime/workspace/open.ts';
import { resolveBase } from '#main/system/git/repository.ts';
import { systemClock } from '#main/system/platform/clock.ts';
import type { ProjectSettings } from '#main/system/settings/load.ts';
import { belayHome } from '#main/system/store/home.ts';
import type { Ledger } from '#main/system/store/ledger.ts';
import { Transcript } from '#main/system/store/transcript.ts';
import { filesAreWork } from '#shared/ledger/lane.ts';
import type { RunSetup } from '#shared/ledger/rows.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { gateCommands } from '#shared/schemas/pack.ts';
import { openProject } from '../project/open.ts';
import { admit } from './admission.ts';
import { recordStop } from './control.ts';
import { executorFor } from './executor.ts';
import { HeldCampaign } from './held-campaign.ts';
import type { Run } from './observer.ts';
import { takeTicket } from './queue.ts';
import { recordFailedStart, waitForSlot } from './queued.ts';
import { keepHeapSmall } from './small-heap.ts';

interface Agents {
  /** The chosen agent, then its fallbacks. */
  workers: [AgentProfile, ...AgentProfile[]];
  reviewer: AgentProfile | undefined;
}

const mostBlockedHosts = 50;

/** Admits the campaign, waits for a slot if there is none, and works. The ledger that it returns is closed. */
export async function admitAndWork(run: Run, slots: () => number): Promise<Pick<Ledger, 'state' | 'summary'>> {
  const { request, stopper } = run;
  const { repo } = request;
  const mode = modes[request.mode];
  // Before the track is looked for, so that a repository with no commits is told so first.
  if (!request.id && !request.resume) await resolveBase(repo, request.base);
  using admission = await admit(mode, request);
  using campaign = await HeldCampaign.open(run, admission);
  // A campaign stays with its project, from wherever it is resumed.
  await using project = await openProject(
    repo,
    campaign.ledger ? campaign.ledger.state.settings.folder : request.folder,
  );
  const choice = { repo, project, role: loadRole(mode.role), name: request.agent };
  const workers = selectAgents(choice, campaign.ledger?.state.agent);
  const agents = { workers, reviewer: selectReviewer(choice, workers[0]) };

  using ticket = await takeTicket(join(belayHome(), 'queue'));
  const queued = { type: 'queued', ahead: ticket.ahead(), slots: slots() } as const;
  if (queued.ahead < queued.slots) return await work(run, campaign, project, agents);

  const ledger = await campaign.enqueue(setupOf(project, agents), queued);
  try {
    await waitForSlot(() => ticket.ahead() < slots(), stopper.signal);
    await work(run, campaign, project, agents);
  } catch (error) {
    if (ledger.state.status !== 'queued') throw error;
    // A Ctrl-C reaches the commands that prepare the workspace too, and fails them.
    if (stopper.signal.aborted) recordStop(ledger);
    else recordFailedStart(ledger, mode, error);
  }
  return ledger;
}

function setupOf({ settings }: ProjectSettings, { workers: [chosen] }: Agents): Pick<RunSetup, 'agent' | 'settings'> {
  return { agent: recordOf(chosen), settings };
}

/** Opens a workspace, begins or resumes the campaign there, and hands it to the director. */
async function work(
  { request: { repo }, stopper }: Run,
  campaign: HeldCampaign,
  project: ProjectSettings,
  agents: Agents,
): Promise<Ledger> {
  const { mode, base, pack } = campaign;
  const [chosen, ...fallbacks] = agents.workers;
  const before = campaign.ledger?.state;
  await using workspace = await openWorkspace({
    repo,
    project,
    commit: base.commit,
    needs: chosen.needs,
    tools: [project.settings.quick_test ?? '', ...gateCommands(pack), ...((before && mode.commands?.(before)) ?? [])],
    own: before && formerWorkspace(before),
  });
  if (agents.reviewer) await workspace.requireWalls(agents.reviewer.needs);
  const ledger = await campaign.enter(workspace, setupOf(project, agents));
  const futileHosts = [...agents.workers, agents.reviewer].flatMap((profile) => profile?.futileHosts ?? []);
  using _blocked = workspace.sandbox.onBlockedHost(
    (host) => futileHosts.includes(host) || recordBlockedHost(ledger, host),
  );
  using transcript = new Transcript(ledger.files.transcript);
  transcript.secrets = workspace.spellings;
  const start = (profile: AgentProfile): Agent => new AgentWorker(workspace, profile, transcript);
  await using executor = executorFor(workspace, project);
  keepHeapSmall();
  await direct({
    mode,
    ledger,
    workspace,
    executor,
    agents: [start(chosen), ...fallbacks.map(start)],
    reviewer: agents.reviewer && start(agents.reviewer),
    clock: systemClock,
    stop: stopper.signal,
  });
  return ledger;
}

function formerWorkspace({ start, lanes: [lane] }: CampaignState): WorkspaceRequest['own'] {
  const own = { id: start.id, tree: lane.workspace, isInGate: !filesAreWork(lane) };
  return lane.workspace === noWorkspace(start.repo) ? undefined : own;
}

function recordBlockedHost(ledger: Ledger, host: string): void {
  const { blockedHosts, status } = ledger.state;
  if (status === 'running' && !blockedHosts.includes(host) && blockedHosts.length < mostBlockedHosts)
    ledger.append({ type: 'host_blocked', host });
}
