import { tinykeys } from 'tinykeys';
import { navigate } from 'wouter/use-browser-location';
import { commands, type CommandName } from '#shared/wording/commands.ts';
import { messageOf } from '#shared/errors.ts';
import { api, bridge, inBrowser, onEvent } from '../api/client.ts';
import {
  addressOf,
  currentPlace,
  currentRepo,
  followAddress,
  lastAddress,
  setDetails,
  settleOn,
} from '../state/address.ts';
import { followCampaigns } from '../state/campaigns.ts';
import { runCommand, showCampaign } from '../state/commands.ts';
import { deliverLeftovers } from '../state/outbox.ts';
import { openProject, reportFailure, useShell } from '../state/shell.ts';

/** Connects the window to its events, keys and drops, and reads what the first screen needs. */
export async function startShell(): Promise<void> {
  onEvent('command', ({ name }) => runCommand(name));
  onEvent('show', ({ repo, id }) => reportFailure(id ? showCampaign(repo, id) : openProject(repo)));
  followAddress();
  bindKeys();
  if (!inBrowser) bindHistory();
  acceptDrops();
  // Whatever fails, the window is drawn, so that it can say why.
  await readFirstScreen().catch((error: unknown) => useShell.setState({ loaded: true, notice: messageOf(error) }));
  requestIdleCallback(() => reportFailure(followCampaigns()), { timeout: 300 });
}

async function readFirstScreen(): Promise<void> {
  const [{ repo: launchedOn, theme }, projects] = await Promise.all([api.desktop.ready({}), api.projects.recent({})]);
  const [latest] = projects;
  const place = currentPlace();
  // The link of a restarted server names no place, so its tab goes on from where it was.
  const earlier = place ? null : lastAddress('any');
  if (earlier) navigate(earlier, { replace: true });
  else if (!place) settleOn(addressOf(latest?.confirmed === false ? '/settings' : '/copilot', { repo: latest?.repo }));
  else if (!currentRepo()) setDetails({ repo: latest?.repo });
  useShell.setState({ loaded: true, theme, projects });
  const isThere = projects.some(({ repo, path }) => repo === currentRepo() && path === launchedOn);
  if (launchedOn && !place && !(earlier && isThere)) reportFailure(openProject(launchedOn));
  deliverLeftovers();
}

/** A browser does this by itself. */
function bindHistory(): void {
  const go = (steps: number) => (event: Event) => {
    event.preventDefault();
    history.go(steps);
  };
  // On a Mac these keys move by a word.
  if (!navigator.userAgent.includes('Mac')) tinykeys(window, { 'Alt+ArrowLeft': go(-1), 'Alt+ArrowRight': go(1) });
  const [backButton, forwardButton] = [3, 4];
  window.addEventListener('mouseup', (event) => {
    if (event.button === backButton) go(-1)(event);
    if (event.button === forwardButton) go(1)(event);
  });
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
