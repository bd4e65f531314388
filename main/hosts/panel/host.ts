import type { Host } from '#main/api/host.ts';
import { serveApi } from '#main/api/serve.ts';
import { withShellEnvironment } from '#main/api/shell-environment.ts';
import { watchCampaigns } from '#main/api/watch-campaigns.ts';
import { closeIdleCopilots } from '#main/services/copilot/registry.ts';
import { storedKeyVariable } from '#shared/agents/providers.ts';
import { BelayError } from '#shared/errors.ts';
import { isActive } from '#shared/ledger/state.ts';
import { toastFor } from '#shared/wording/campaign.ts';
import { listFolders } from './folders.ts';
import { Pages } from './pages.ts';

function leftToThePage(): never {
  throw new BelayError('usage', 'In a browser, the page does this itself.');
}

/** Connects a browser's pages to the API, and to the campaigns on disk, until `signal` aborts. */
export function hostPages(repo: string | null, signal: AbortSignal): Pages {
  // A machine reached by SSH has no unlocked secret store, so a pasted key lasts as long as this process.
  const keys: Record<string, string> = {};
  const host: Host = {
    signal,
    emit: (event) => pages.emit(event),
    storedKeys: () => ({ ...keys }),
    desktop: {
      ready: () => ({ repo, theme: 'system' }),
      folders: ({ typed }) => listFolders(typed),
      async saveKey({ provider, key }) {
        keys[storedKeyVariable(provider)] = key;
        await closeIdleCopilots();
        return 'session' as const;
      },
      pickFolder: leftToThePage,
      openLink: leftToThePage,
      reveal: leftToThePage,
      showFile: leftToThePage,
      setTheme: leftToThePage,
    },
  };
  const pages = new Pages(withShellEnvironment(serveApi(host)));
  watchCampaigns(signal, (event, before) => {
    pages.emit(event);
    if (event.type !== 'campaign' || (before && !isActive(before.status))) return;
    const toast = toastFor(event.campaign);
    if (toast) pages.emit({ type: 'toast', id: event.campaign.id, repo: event.campaign.repo, ...toast });
  });
  return pages;
}
