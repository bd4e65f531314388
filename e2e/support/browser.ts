import { chromium, test } from '@playwright/test';
import { execa } from 'execa';
import { join } from 'node:path';
import which from 'which';
import { chromiumNames } from '#main/hosts/bootstrap/chromium.mjs';
import { servedBy } from './panel.ts';
import { cli, type Project } from './project.ts';

const quietFlags = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

/** `belay serve` and the system's Chromium, which is on the display so that its notifications are real. */
export async function startBrowser(project: Project, env: Record<string, string>) {
  const executablePath = chromiumNames.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  const [panel, context] = await Promise.all([
    servedBy(execa(process.execPath, [cli, 'serve', '--json'], { env, extendEnv: false, reject: false })),
    chromium.launchPersistentContext(join(project.folder, 'chromium'), {
      ...(executablePath ? { executablePath } : { channel: 'chrome' }),
      args: quietFlags,
      headless: false,
      env,
      viewport: { width: 1280, height: 820 },
      permissions: ['notifications', 'clipboard-read', 'clipboard-write'],
    }),
  ]);
  const [page] = context.pages();
  const close = () => Promise.all([context.close(), panel[Symbol.asyncDispose]()]);
  // A spec that reaches for Electron's own objects is skipped from there on, and `skipped.ts` names it.
  const app = new Proxy(
    { process: () => panel.process(), close },
    { get: (own, name) => own[name] ?? (() => test.skip(true, 'it drives Electron itself')) },
  );
  return {
    app,
    page,
    panel,
    resize: (width: number, height: number) => page.setViewportSize({ width, height }),
    applyTheme: (colorScheme: 'light' | 'dark') => page.emulateMedia({ colorScheme }),
  };
}
