import type { Bridge } from '#shared/api/bridge.ts';
import { createClient, type Transport } from '#shared/api/client.ts';
import type { ApiEvent } from '#shared/api/contract.ts';
import type { PanelEvent } from '#shared/api/panel.ts';
import { toProblem } from '#shared/errors.ts';
import { Connection, type LinkState } from './connection.ts';
import { applyTheme, pageDesktop, savedTheme } from './desktop.ts';
import { ask, useBrowser } from './store.ts';
import { askToNotify, showToast } from './toasts.ts';
import { shareToken, takeToken } from './token.ts';

/** Stands in for the preload script when `belay serve` has served the page. */
export function browserBridge(): Bridge {
  const listeners = new Set<(event: ApiEvent) => void>();
  const onEvent = (event: PanelEvent): void => {
    if (event.type === 'toast') showToast(event, () => onEvent({ type: 'show', repo: event.repo, id: event.id }));
    else if (event.type === 'sign_in') void ask({ about: 'link', url: event.url, signIn: true });
    else listeners.forEach((listener) => listener(event));
  };
  const tellOtherTabs = shareToken();
  const onState = (link: LinkState): void => {
    useBrowser.setState({ link });
    tellOtherTabs(link);
  };
  const connection = new Connection(takeToken(), { onEvent, onState });
  const toServer: Transport = (area, method, input) => connection.call(area, method, input);
  const inPage = new Map(Object.entries(pageDesktop(createClient(toServer))));

  applyTheme(savedTheme());
  window.addEventListener('vite:preloadError', () => useBrowser.setState({ incomplete: true }));
  return {
    async call(area, method, input) {
      if (method === 'start' || method === 'startSeed') askToNotify();
      const handler = area === 'desktop' && inPage.get(method);
      if (!handler) return toServer(area, method, input);
      return handler(input as never).then(
        (value) => ({ value }),
        (error: unknown) => ({ problem: toProblem(error) }),
      );
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    folderOf: (file) => ask({ about: 'folder', dropped: (file as File).name }),
  };
}
