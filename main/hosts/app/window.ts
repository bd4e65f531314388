import { BrowserWindow, nativeTheme, screen, type Rectangle } from 'electron';
import { installed } from '#main/system/platform/installation.ts';
import { preferences, savePreferences } from './preferences.ts';
import { pageUrl } from './security.ts';

export const iconPath = installed('assets', 'icons', 'icon.png');

/** A remembered place may be on a monitor that has since been unplugged. */
function isOnScreen(bounds: Rectangle): boolean {
  const { x, y, width, height } = screen.getDisplayMatching(bounds).workArea;
  return bounds.x < x + width && bounds.x + bounds.width > x && bounds.y < y + height && bounds.y + bounds.height > y;
}

export function createWindow(): BrowserWindow {
  const { bounds, maximized, theme } = preferences();
  nativeTheme.themeSource = theme;
  const window = new BrowserWindow({
    ...(bounds && isOnScreen(bounds) ? bounds : { width: 1280, height: 820 }),
    minWidth: 900,
    minHeight: 600,
    title: 'Belay',
    icon: iconPath,
    autoHideMenuBar: true,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#141518' : '#ffffff',
    webPreferences: {
      preload: installed('out', 'preload', 'bridge.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  });
  if (maximized) window.maximize();
  window.on('close', () => savePreferences({ bounds: window.getNormalBounds(), maximized: window.isMaximized() }));
  window.webContents.on('render-process-gone', (_, { reason }) => reason === 'clean-exit' || window.reload());
  void window.loadURL(pageUrl);
  return window;
}

export function bringForward(window: BrowserWindow): void {
  if (window.isMinimized()) window.restore();
  window.show();
  window.focus();
}
