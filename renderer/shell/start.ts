import { tinykeys } from 'tinykeys';
import { commands, type CommandName } from '#shared/wording/commands.ts';
import { messageOf } from '#shared/errors.ts';
import { api, bridge, onEvent } from '../api/client.ts';
import { followCampaigns } from '../state/campaigns.ts';
import { runCommand, showCampaign } from '../state/commands.ts';
import { openProject, reportFailure, useShell } from '../state/shell.ts';

/** Connects the window to its events, keys and drops, and reads what the first screen needs. */
export async function startShell(): Promise<void> {
  onEvent('command', ({ name }) => runCommand(name));
  onEvent('show', ({ repo, id }) => reportFailure(id ? showCampaign(repo, id) : openProject(repo)));
  bindKeys();
  acceptDrops();
  // Whatever fails, the window is drawn, so that it can say why.
  await readFirstScreen().catch((error: unknown) => useShell.setState({ loaded: true, notice: messageOf(error) }));
  requestIdleCallback(() => reportFailure(followCampaigns()), { timeout: 300 });
}

async function readFirstScreen(): Promise<void> {
  const [{ repo, theme }, projects] = await Promise.all([api.desktop.ready({}), api.projects.recent({})]);
  useShell.setState({
    loaded: true,
    theme,
    projects,
    repo: projects[0]?.repo ?? null,
    place: projects[0]?.confirmed === false ? 'settings' : 'copilot',
  });
  if (repo) reportFailure(openProject(repo));
}

function bindKeys(): void {
  const bindings = Object.entries(commands).flatMap(([name, { keys }]) => {
    const run = (event: KeyboardEvent): void => {
      event.preventDefault();
      runCommand(name as CommandName);
    };
    return keys ? [[keys.replace('CmdOrCtrl', '$mod'), run] as const] : [];
  });
  tinykeys(window, Object.fromEntries(bindings));
}

function acceptDrops(): void {
  window.addEventListener('dragover', (event) => event.preventDefault());
  window.addEventListener('drop', (event) => {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    reportFailure(bridge.folderOf(file).then((path) => (path === null ? undefined : openProject(path))));
  });
}
