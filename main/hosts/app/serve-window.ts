import { app, shell, type BrowserWindow } from 'electron';
import { serveApi } from '#main/api/serve.ts';
import { withShellEnvironment } from '#main/api/shell-environment.ts';
import { watchCampaigns } from '#main/api/watch-campaigns.ts';
import { channels } from '#shared/api/bridge.ts';
import type { Transport } from '#shared/api/client.ts';
import type { ApiEvent } from '#shared/api/contract.ts';
import { isActive } from '#shared/ledger/state.ts';
import { desktopHandlers, repoArgument } from './desktop.ts';
import { moveEncryptedKeys, storedKeys } from './keys.ts';
import { installMenu } from './menu.ts';
import { Presence } from './presence.ts';
import { bringForward } from './window.ts';

/** Connects the window to the API, and to the campaigns on disk. */
export function serveWindow(window: BrowserWindow): Transport {
  const closing = new AbortController();
  const emit = (event: ApiEvent): void => {
    if (event.type === 'sign_in') void shell.openExternal(event.url);
    if (!window.isDestroyed()) window.webContents.send(channels.event, event);
  };
  const show = (repo: string, id?: string): void => {
    bringForward(window);
    emit({ type: 'show', repo, id });
  };
  const api = withShellEnvironment(
    serveApi({ emit, storedKeys, signal: closing.signal, desktop: desktopHandlers(window) }),
  );
  app.on('second-instance', (_, argv) => {
    const repo = repoArgument(argv);
    if (repo) show(repo);
    else bringForward(window);
  });
  window.on('closed', () => closing.abort());

  const followCampaigns = (): void => {
    installMenu((name) => emit({ type: 'command', name }));
    const presence = new Presence(window, ({ repo, id }) => show(repo, id));
    const watcher = watchCampaigns(closing.signal, (event, before) => {
      emit(event);
      if (event.type !== 'campaign') return;
      if (!before || isActive(before.status)) presence.toast(event.campaign);
      presence.update([...watcher.campaigns.values()]);
    });
    presence.update([...watcher.campaigns.values()]);
  };

  const keysMoved = moveEncryptedKeys();
  let following = false;
  return async (area, method, input) => {
    // The page asks for campaigns once its first screen is up, and none of this is needed before then.
    if (area === 'campaigns' && !following) {
      following = true;
      followCampaigns();
    }
    if (area !== 'desktop') await keysMoved;
    return api(area, method, input);
  };
}
