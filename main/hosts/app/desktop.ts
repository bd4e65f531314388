import { dialog, nativeTheme, shell, type BrowserWindow } from 'electron';
import type { Host } from '#main/api/host.ts';
import { closeIdleCopilots } from '#main/services/copilot/registry.ts';
import { isInside } from '#main/system/platform/folders.ts';
import { findCampaign, readSummary } from '#main/system/store/campaigns.ts';
import { belayHome } from '#main/system/store/home.ts';
import type { Handlers } from '#shared/api/contract.ts';
import { listFolders } from '../panel/folders.ts';
import { saveKey } from './keys.ts';
import { preferences, savePreferences } from './preferences.ts';

export function repoArgument(argv: string[]): string | null {
  return argv.find((arg) => arg.startsWith('--repo='))?.slice('--repo='.length) ?? null;
}

export function desktopHandlers(window: BrowserWindow): Handlers<'desktop', Host> {
  return {
    ready: () => ({ repo: repoArgument(process.argv), theme: preferences().theme }),

    pickFolder: async ({ title }) =>
      (await dialog.showOpenDialog(window, { title, properties: ['openDirectory'] })).filePaths[0] ?? null,

    folders: ({ typed }) => listFolders(typed),

    async openLink({ url }) {
      const { href, host } = new URL(url);
      const question = {
        message: `Open ${host} in your browser?`,
        detail: href.slice(0, 1000),
        buttons: ['Cancel', 'Open'],
        cancelId: 0,
      };
      if ((await dialog.showMessageBox(window, question)).response === 1) await shell.openExternal(href);
    },

    reveal({ id, what }) {
      const path = readSummary(findCampaign(id))[what];
      if (path) shell.showItemInFolder(path);
    },

    showFile({ path }) {
      if (isInside(belayHome(), path)) shell.showItemInFolder(path);
    },

    async saveKey({ provider, key }) {
      const kept = await saveKey(provider, key);
      await closeIdleCopilots();
      return kept;
    },

    setTheme({ theme }) {
      nativeTheme.themeSource = theme;
      savePreferences({ theme });
    },
  };
}
