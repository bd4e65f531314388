import { app } from 'electron';
import { join } from 'node:path';
import { belayHome, makePrivateFolder } from '../store/paths.ts';
import { lockDownEarly, servePage } from './security.ts';
import { createWindow } from './window.ts';

// The entry point of the desktop app. It puts the window up first, and loads the rest while the page does.

app.setPath('userData', makePrivateFolder(join(makePrivateFolder(belayHome()), 'app')));
app.setAppUserModelId('dev.belay.app');

if (app.requestSingleInstanceLock()) {
  lockDownEarly();
  // Campaigns have runners of their own, so closing the window costs them nothing.
  app.on('window-all-closed', () => app.quit());
  void app.whenReady().then(async () => {
    servePage();
    const window = createWindow();
    const { serveWindow } = await import('./serve-window.ts');
    serveWindow(window);
  });
} else {
  app.quit();
}
