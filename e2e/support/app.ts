import AxeBuilder from '@axe-core/playwright';
import { _electron as electron, expect, test, type ElectronApplication } from '@playwright/test';
import { execa } from 'execa';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { findElectron } from '#main/hosts/bootstrap/electron.mjs';
import { startBrowser } from './browser.ts';
import { root, type Project } from './project.ts';

const desktopVariables = ['DISPLAY', 'XAUTHORITY', 'DBUS_SESSION_BUS_ADDRESS'];

export const electronBinary: string = findElectron() ?? '';
/** `BELAY_SPECS=browser` runs the specs as if there were none. */
export const hasElectron = electronBinary !== '' && process.env.BELAY_SPECS !== 'browser';
export const electronFlags = process.getuid?.() === 0 ? ['--no-sandbox'] : [];

export const needsElectron = (what: string) => test.skip(!hasElectron, `it needs Electron’s ${what}`);

export const desktopEnv = (project: Project) => ({
  ...Object.fromEntries(desktopVariables.map((name) => [name, process.env[name] ?? ''])),
  SHELL: '/bin/sh',
  LANG: 'C.UTF-8',
  ...project.env,
});

/**
 * The inspector breaks into whatever the main process is doing, and V8 may collect the answer's promise before that has
 * ended. A promise that a timer holds, and settles in a task of its own, is safe.
 */
function evaluateBetweenTasks(app: ElectronApplication) {
  const evaluate = app.evaluate.bind(app);
  app.evaluate = (work, argument) =>
    evaluate(
      (modules, [source, input]) =>
        new Promise((resolve) => setImmediate(resolve)).then(() =>
          process.getBuiltinModule('node:vm').runInThisContext(`(${source})`)(modules, input),
        ),
      [String(work), argument],
    );
}

async function startElectron(env: Record<string, string>, flags: string[]) {
  const app = await electron.launch({
    executablePath: electronBinary,
    args: [root, ...electronFlags, ...flags],
    env,
    colorScheme: null,
  });
  evaluateBetweenTasks(app);
  return {
    app,
    page: await app.firstWindow(),
    panel: null,
    resize: (width: number, height: number) =>
      app.evaluate(
        ({ BrowserWindow }, size) => BrowserWindow.getAllWindows()[0].setContentSize(size.width, size.height),
        { width, height },
      ),
    applyTheme: (theme: 'light' | 'dark') =>
      app.evaluate(({ nativeTheme }, source) => (nativeTheme.themeSource = source), theme),
  };
}

/** What a browser says by itself of a connection that is down or refused. */
const connectionNoise =
  /^WebSocket connection to|^Failed to load resource: (net::|.* 401)|Failed to fetch dynamically imported/;

/**
 * The real app, on the project's throwaway home. With `open`, it is past the project's first run. With `browser`, and
 * wherever there is no Electron, it is the panel in Chromium.
 */
export async function launch(project: Project, { open = true, env = {}, flags = [], browser = !hasElectron } = {}) {
  if (open)
    project.write({
      [join(project.belayHome, 'recent-projects.json')]: JSON.stringify([{ repo: project.repo, confirmed: true }]),
    });
  const variables = { ...desktopEnv(project), ...env };
  const { app, page, panel, resize, applyTheme } = await (browser
    ? startBrowser(project, variables)
    : startElectron(variables, flags));
  page.setDefaultTimeout(90_000);
  const errors: string[] = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  if (panel) await page.goto(panel.url);
  const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true });
  const setTheme = async (theme: 'light' | 'dark') => {
    await applyTheme(theme);
    await page.waitForFunction((dark) => matchMedia('(prefers-color-scheme: dark)').matches === dark, theme === 'dark');
  };
  return {
    app,
    page,
    /** The server, in a browser. */
    panel,
    button,
    resize,
    setTheme,
    /** Does something that downloads a file, and saves that at `path`. */
    async download(begin: () => Promise<void>, path: string) {
      if (browser) return (await Promise.all([page.waitForEvent('download'), begin()]))[0].saveAs(path);
      await app.evaluate(({ session }, to) => {
        globalThis.downloaded = new Promise((done) =>
          session.defaultSession.once('will-download', (_, item) => (item.setSavePath(to), item.once('done', done))),
        );
      }, path);
      await begin();
      await app.evaluate(() => globalThis.downloaded.then(() => {}));
    },
    go: (place: string) => page.getByRole('navigation', { name: 'Modes' }).getByRole('button', { name: place }).click(),
    status: (words: string) => expect(page.locator('header').getByRole('status')).toContainText(words),

    /** Holds the view to axe, in both themes with BELAY_THEMES=both. BELAY_SHOTS names a folder to save pictures in. */
    inspect: async (name: string) => {
      const folder = process.env.BELAY_SHOTS;
      const looks = [
        ['dark', 900, 600],
        ['light', 1280, 820],
      ] as const;
      for (const [theme, width, height] of folder || process.env.BELAY_THEMES === 'both' ? looks : looks.slice(1)) {
        await setTheme(theme);
        await resize(width, height);
        await page.waitForFunction((wanted) => innerWidth === wanted, width);
        // Electron cannot open the extra page that axe's default mode needs.
        const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
        const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
        if (folder) mkdirSync(folder, { recursive: true });
        if (folder) await page.screenshot({ path: join(folder, `${name}-${theme}.png`) });
        expect
          .soft(
            serious.flatMap(({ id, nodes }) =>
              nodes.slice(0, 4).map((node) => `${id}: ${node.html.slice(0, 160)} ${node.any[0]?.message ?? ''}`),
            ),
            `${name}, ${theme}`,
          )
          .toEqual([]);
      }
    },

    async [Symbol.asyncDispose]() {
      await app.close().catch(() => {});
      expect.soft(errors.filter((text) => !(browser && connectionNoise.test(text)))).toEqual([]);
    },
  };
}

/** The specs' session bus starts a real notification server, dunst, on demand. This clears it and listens in. */
export async function startToasts() {
  await execa('dunstctl', ['close-all']);
  const monitor = execa('dbus-monitor', ['--session', "member='Notify'"], { reject: false });
  let printed = '';
  monitor.stdout.on('data', (text) => (printed += text));
  await expect.poll(() => printed).toContain('NameLost');
  const displayed = async () => Number((await execa('dunstctl', ['count', 'displayed'])).stdout);
  return {
    shown: async (title: string) => {
      await expect.poll(() => printed).toContain(`string "${title}"`);
      await expect.poll(displayed).toBeGreaterThan(0);
    },
    click: () => execa('dunstctl', ['action']),
    async [Symbol.asyncDispose]() {
      monitor.kill();
      await monitor;
    },
  };
}
