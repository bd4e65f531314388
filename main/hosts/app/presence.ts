import { Menu, nativeImage, Notification, Tray, type BrowserWindow } from 'electron';
import { showToast, withoutMarkup } from '#main/services/runner/toast.ts';
import { needsAttention } from '#shared/ledger/state.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { statusWords, toastFor } from '#shared/wording/campaign.ts';
import { bringForward, iconPath } from './window.ts';

const mostInTray = 10;

/** How campaigns show outside the window: toasts, the tray icon and the taskbar. */
export class Presence {
  readonly #window: BrowserWindow;
  readonly #show: (campaign: Campaign) => void;
  readonly #tray = new Tray(nativeImage.createFromPath(iconPath).resize({ width: 22 }));
  /** A toast that is garbage collected no longer answers a click. */
  readonly #toasts = new Map<string, Notification>();
  #trayKey: string | null = null;

  constructor(window: BrowserWindow, show: (campaign: Campaign) => void) {
    this.#window = window;
    this.#show = show;
    this.#tray.on('click', () => bringForward(window));
  }

  toast(campaign: Campaign): void {
    const toast = toastFor(campaign);
    if (!toast) return;
    const body = process.platform === 'linux' ? withoutMarkup(toast.body) : toast.body;
    const notification = new Notification({ title: toast.title, body }).on('click', () => this.#show(campaign));
    // macOS refuses the notifications of an app that is not signed.
    notification.once('failed', () => void showToast(campaign));
    this.#toasts.set(campaign.id, notification);
    notification.show();
  }

  update(campaigns: Campaign[]): void {
    const running = campaigns.filter(({ status }) => status === 'running');
    const waiting = campaigns.filter(({ status }) => needsAttention(status));
    const tasks = running.flatMap((campaign) => campaign.tasks).filter(({ proof }) => proof !== 'manual');
    this.#window.setProgressBar(
      // Above 1, the bar shows work of unknown length: a plan being drafted, or a research.
      running.length === 0 ? -1 : tasks.length === 0 ? 2 : tasks.filter(({ proof }) => proof).length / tasks.length,
    );

    const listed = [...running, ...waiting, ...campaigns.filter(({ status }) => status === 'queued')].slice(
      0,
      mostInTray,
    );
    const key = `${running.length} ${waiting.length} ${listed.map(({ id, status }) => id + status).join()}`;
    if (key === this.#trayKey) return;
    this.#trayKey = key;
    this.#tray.setToolTip(`Belay: ${running.length} running, ${waiting.length} for you`);
    this.#tray.setContextMenu(
      Menu.buildFromTemplate([
        { label: 'Show Belay', click: () => bringForward(this.#window) },
        ...listed.map((campaign) => ({
          label: `${campaign.name}: ${statusWords[campaign.status].toLowerCase()}`,
          click: () => this.#show(campaign),
        })),
        { type: 'separator' },
        { label: 'Quit (campaigns keep running)', role: 'quit' },
      ]),
    );
  }
}
