import type { CommandName } from '#shared/commands.ts';
import { api } from '../api.ts';
import { selectCampaign, selectTrack, type CampaignTab } from '../autodev/store.ts';
import { selectConversation } from '../copilot/store.ts';
import { adoptProject, goTo, openProject, reportFailure, useShell } from './store.ts';

export async function showCampaign(repo: string, id: string, tab?: CampaignTab): Promise<void> {
  const { projects, repo: current } = useShell.getState();
  const known = projects.find((project) => project.repo === repo);
  // A project that has campaigns is past its first run, even if they were all started from a terminal.
  if (repo !== current) adoptProject(known ?? (await api.projects.confirm({ repo })));
  selectCampaign(repo, id, tab);
  goTo('autodev');
}

async function pickRepository(): Promise<void> {
  const path = await api.desktop.pickFolder({});
  if (path) await openProject(path);
}

async function tryDemo(): Promise<void> {
  const { track, ...project } = await api.projects.createDemo({});
  adoptProject(project);
  selectTrack(project.repo, `conductor/tracks/${track}/plan.md`);
  goTo('autodev');
}

const handlers: Record<CommandName, (repo: string | null) => unknown> = {
  open: pickRepository,
  demo: tryDemo,
  palette: () => useShell.setState({ dialog: 'palette' }),
  newTrack: (repo) => (repo ? useShell.setState({ dialog: 'newTrack' }) : pickRepository()),
  newConversation(repo) {
    if (repo) selectConversation(repo, null);
    goTo('copilot');
  },
  settings: () => goTo('settings'),
  morning: () => goTo('morning'),
  copilot: () => goTo('copilot'),
  autoresearch: () => goTo('autoresearch'),
  autodev: () => goTo('autodev'),
};

export function runCommand(name: CommandName): void {
  reportFailure(Promise.resolve(handlers[name](useShell.getState().repo)));
}
