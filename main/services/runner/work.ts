import { join } from 'node:path';
import { direct } from '#main/engine/director/director.ts';
import type { LaneTools } from '#main/engine/director/open-lane.ts';
import { modes } from '#main/engine/modes/index.ts';
import { recordOf, type AgentProfile } from '#main/runtime/agents/profile.ts';
import { loadRole } from '#main/runtime/agents/role.ts';
import { selectAgents, selectEscalations, selectReviewer } from '#main/runtime/agents/select.ts';
import { AgentWorker, type Agent } from '#main/runtime/agents/worker.ts';
import { noWorkspace } from '#main/runtime/workspace/layout.ts';
import { openWorkspace, type WorkspaceRequest } from '#main/runtime/workspace/open.ts';
import type { SandboxedWorkspace } from '#main/runtime/workspace/sandboxed-workspace.ts';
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
import { cancelJobs, recordStop } from './control.ts';
import { executorFor } from './executor.ts';
import { HeldCampaign } from './held-campaign.ts';
import { FurtherLanes } from './lanes.ts';
import type { Run } from './observer.ts';
import { takeTicket } from './queue.ts';
import { recordFailedStart, waitForSlot } from './queued.ts';
import { keepHeapSmall } from './small-heap.ts';

interface Agents {
  /** The chosen agent, then its fallbacks. */
  workers: [AgentProfile, ...AgentProfile[]];
  reviewer: AgentProfile | undefined;
  escalations: AgentProfile[];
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
  const agents = {
    workers,
    reviewer: selectReviewer(choice, workers[0]),
    escalations: selectEscalations(choice, workers[0]),
  };

  using ticket = await takeTicket(join(belayHome(), 'queue'));
  const queued = { type: 'queued', ahead: ticket.ahead(), slots: slots() } as const;
  if (queued.ahead < queued.slots) return await work(run, campaign, project, agents, slots);

  const ledger = await campaign.enqueue(setupOf(project, agents), queued);
  try {
    await waitForSlot(() => ticket.ahead() < slots(), stopper.signal);
    await work(run, campaign, project, agents, slots);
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
  { request: { repo }, stopper, observer }: Run,
  campaign: HeldCampaign,
  project: ProjectSettings,
  agents: Agents,
  slots: () => number,
): Promise<Ledger> {
  const { mode, base, pack } = campaign;
  const [chosen, ...fallbacks] = agents.workers;
  const before = campaign.ledger?.state;
  const request = {
    repo,
    project,
    commit: base.commit,
    needs: chosen.needs,
    tools: [project.settings.quick_test ?? '', ...gateCommands(pack), ...((before && mode.commands?.(before)) ?? [])],
  };
  const standIns = [agents.reviewer ?? [], agents.escalations].flat();
  const checkWalls = async (it: SandboxedWorkspace): Promise<void> => {
    for (const { needs } of standIns) await it.requireWalls(needs);
  };
  const executors: AsyncDisposable[] = [];
  const equip = (it: SandboxedWorkspace, transcript: Transcript): LaneTools => {
    transcript.secrets = it.spellings;
    const start = (profile: AgentProfile): Agent => new AgentWorker(it, profile, transcript);
    const executor = executorFor(it, project);
    executors.push(executor);
    return {
      workspace: it,
      executor,
      agents: [start(chosen), ...fallbacks.map(start)],
      reviewer: agents.reviewer && start(agents.reviewer),
      escalations: agents.escalations.map(start),
    };
  };
  await using workspace = await openWorkspace({ ...request, own: before && formerWorkspace(before) });
  await checkWalls(workspace);
  const ledger = await campaign.enter(workspace, setupOf(project, agents));
  const futileHosts = [...agents.workers, ...standIns].flatMap((profile) => profile.futileHosts ?? []);
  using _blocked = workspace.sandbox.onBlockedHost(
    (host) => futileHosts.includes(host) || recordBlockedHost(ledger, host),
  );
  using transcript = new Transcript(ledger.files.transcript);
  const onCrowded = (): void =>
    observer.onWarning?.(
      `Not every lane can work at once: \`[night] parallel\` lets this machine run ${slots()} at a time.`,
    );
  await using lanes = new FurtherLanes({ ledger, request, slots, checkWalls, equip, onCrowded });
  keepHeapSmall();
  try {
    await direct({ mode, ledger, ...equip(workspace, transcript), lanes, clock: systemClock, stop: stopper.signal });
  } finally {
    await Promise.all(executors.map((executor) => executor[Symbol.asyncDispose]()));
    // Those of lanes that this runner never opened.
    await cancelJobs(ledger.state);
  }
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
