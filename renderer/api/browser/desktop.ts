import type { Api } from '#shared/api/contract.ts';
import type { Theme } from '#shared/api/desktop.ts';
import { BelayError } from '#shared/errors.ts';
import { ask } from './store.ts';

const themeKey = 'belay-theme';

export function savedTheme(): Theme {
  const saved = localStorage.getItem(themeKey);
  return saved === 'light' || saved === 'dark' ? saved : 'system';
}

export function applyTheme(theme: Theme): void {
  document.documentElement.style.colorScheme = theme === 'system' ? '' : theme;
}

/** The calls that concern the user's screen. The server may be on another computer, so the page answers them. */
export function pageDesktop(server: Api): Partial<Api['desktop']> {
  return {
    ready: async () => ({ ...(await server.desktop.ready({})), theme: savedTheme() }),
    pickFolder: ({ title }) => ask({ about: 'folder', title }),

    async openLink({ url }) {
      if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
        throw new BelayError('usage', 'Only http and https links can be opened.');
      await ask({ about: 'link', url });
    },

    async reveal({ id, what }) {
      const { campaigns, damaged } = await server.campaigns.list({});
      const path = campaigns.find((it) => it.id === id)?.[what] ?? damaged.find((it) => it.id === id)?.ledger;
      if (path) await ask({ about: 'path', path });
    },

    async showFile({ path }) {
      await ask({ about: 'path', path });
    },

    async setTheme({ theme }) {
      localStorage.setItem(themeKey, theme);
      applyTheme(theme);
    },
  };
}
