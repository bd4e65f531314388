import type { Campaign } from '#shared/ledger/summary.ts';
import { commands, type CommandName } from '#shared/wording/commands.ts';
import { api } from '../api/client.ts';
import { currentRepo, openDialog, watchForLeaving } from './address.ts';
import { select, type CampaignTab } from './selection.ts';
import { useCampaigns } from './campaigns.ts';
import { selectConversation } from './conversations.ts';
import { adoptProject, goTo, openProject, reportFailure, useShell } from './shell.ts';

export async function showCampaign(repo: string, id: string, tab?: CampaignTab): Promise<void> {
  const known = useShell.getState().projects.find((project) => project.repo === repo);
  // A project that has campaigns is past its first run, even if they were all started from a terminal.
  if (repo !== currentRepo() || !known) adoptProject(known ?? (await api.projects.confirm({ repo })));
  const { mode } =
    useCampaigns.getState().campaigns.find((it) => it.id === id) ??
    (await api.campaigns.get({ id }).catch(() => ({ mode: 'autodev' as const })));
  select(repo, mode, { kind: 'campaign', id, tab });
}

async function pickRepository(): Promise<void> {
  const path = await api.desktop.pickFolder({});
  if (path) await openProject(path);
}

async function tryDemo(mode: Campaign['mode']): Promise<void> {
  const stayed = watchForLeaving();
  const { track, plan, ...project } = await api.projects.createDemo({ mode });
  adoptProject(project);
  if (stayed()) select(project.repo, mode, plan ? { kind: 'track', path: plan } : { kind: 'research', name: track });
}

const handlers: Record<CommandName, (repo: string | null) => unknown> = {
  open: pickRepository,
  demo: () => tryDemo('autodev'),
  researchDemo: () => tryDemo('autoresearch'),
  palette: () => useShell.setState({ paletteIsOpen: true }),
  back: () => history.back(),
  forward: () => history.forward(),
  newTrack: (repo) => (repo ? openDialog('new-track') : pickRepository()),
  newResearch: (repo) => (repo ? openDialog('new-research') : pickRepository()),
  newConversation: (repo) => (repo ? selectConversation(repo, null) : goTo('copilot')),
  settings: () => goTo('settings'),
  morning: () => goTo('morning'),
  copilot: () => goTo('copilot'),
  autoresearch: () => goTo('autoresearch'),
  autodev: () => goTo('autodev'),
  knowledge: () => goTo('knowledge'),
};

export function keysOf(name: CommandName): string {
  return commands[name].keys?.replace('CmdOrCtrl+', navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl+') ?? '';
}

export function runCommand(name: CommandName): void {
  if (name !== 'palette') useShell.setState({ paletteIsOpen: false });
  reportFailure(Promise.resolve(handlers[name](currentRepo())));
}
