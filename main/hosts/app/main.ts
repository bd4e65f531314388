import { join } from 'node:path';
import { app, ipcMain, Menu } from 'electron';
import { makePrivateFolder } from '#main/system/files/folders.ts';
import { makeTmpdirFitSockets } from '#main/system/platform/socket-folder.ts';
import { belayHome } from '#main/system/store/home.ts';
import { channels } from '#shared/api/bridge.ts';
import { isOurPage, lockDownEarly, servePage } from './security.ts';
import { createWindow } from './window.ts';

// The entry point of the desktop app. It puts the window up first, and loads the rest while the page does.

app.setPath('userData', makePrivateFolder(join(makePrivateFolder(belayHome()), 'app')));
app.setAppUserModelId('dev.belay.app');
// The lock is a socket there.
makeTmpdirFitSockets();

if (app.requestSingleInstanceLock()) {
  lockDownEarly();
  // Saves building Electron's default menu, which ours replaces.
  Menu.setApplicationMenu(null);
  // Campaigns have runners of their own, so closing the window costs them nothing.
  app.on('window-all-closed', () => app.quit());
  void app.whenReady().then(() => {
    servePage();
    const window = createWindow();
    const api = import('./serve-window.ts').then(({ serveWindow }) => serveWindow(window));
    ipcMain.handle(channels.call, async (event, area: unknown, method: unknown, input: unknown) => {
      if (event.sender !== window.webContents || !isOurPage(event))
        throw new Error('Only Belay’s own page may call its API.');
      return (await api)(String(area), String(method), input);
    });
  });
} else {
  app.quit();
}
