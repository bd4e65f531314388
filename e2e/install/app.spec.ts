import { chromium, expect, test } from '@playwright/test';
import { execa } from 'execa';
import { on } from 'node:events';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { globSync } from 'tinyglobby';
import { servedBy } from '../support/panel.ts';
import { Project } from '../support/project.ts';

const app = join(process.env.BELAY_INSTALLS, 'moved app é');
const nobody = 65534;

/** A user who is not root, with the system's programs on the PATH, bar Node's. */
async function newUser(project: Project, env = {}) {
  const bin = join(project.folder, 'bin');
  mkdirSync(bin);
  for (const name of readdirSync('/usr/bin').filter((it) => !/^(node|nodejs|npm|npx|corepack)$/.test(it)))
    symlinkSync(join('/usr/bin', name), join(bin, name));
  // The app also takes in the PATH of the user's login shell.
  writeFileSync(join(project.home, '.profile'), `PATH='${bin}'\n`);
  const XAUTHORITY = join(project.home, '.Xauthority');
  copyFileSync(process.env.XAUTHORITY, XAUTHORITY);
  const isRoot = process.getuid() === 0;
  if (isRoot) await execa('chown', ['-hR', `${nobody}:${nobody}`, project.folder]);
  return execa({
    ...(isRoot && { uid: nobody, gid: nobody }),
    cwd: project.home,
    env: {
      ...project.env,
      PATH: bin,
      SHELL: '/bin/sh',
      LANG: 'C.UTF-8',
      DISPLAY: process.env.DISPLAY,
      XAUTHORITY,
      ...env,
    },
    extendEnv: false,
    reject: false,
  });
}

test('the demo goes to a merge in the moved app, for a user who is not root and has no Node @app', async () => {
  await using project = new Project();
  const user = await newUser(project);
  expect((await user`sh -lc ${'id -u; command -v node npm'}`).stdout).toMatch(/^[1-9]\d*$/);
  // Playwright's own launcher needs the inspector, which the fuses have turned off.
  const belay = user(join(app, 'belay-desktop'), ['--remote-debugging-port=0']);
  try {
    let printed = '';
    for await (const [chunk] of on(belay.stderr, 'data', { close: ['end'] }))
      if (/ws:\S+\n/.test((printed += chunk))) break;
    expect(printed).toContain('DevTools listening');
    const [context] = (await chromium.connectOverCDP(/ws:\S+/.exec(printed)[0])).contexts();
    const page = context.pages()[0] ?? (await context.waitForEvent('page'));
    const click = (name: string) => page.getByRole('button', { name, exact: true }).click();
    const status = page.locator('header').getByRole('status');
    await click('Try the demo');
    await click('Start');
    await expect(status).toContainText(/Ready|Gave up|Refused|Interrupted/, { timeout: 240_000 });
    await expect(page.getByRole('main')).toContainText('Tests fail without the code', { timeout: 5000 });
    for (const name of ['Review and merge', 'Merge…']) await click(name);
    await expect(page.getByText('already passed the gates')).toBeVisible();
    await click('Merge');
    await expect(status).toContainText('Merged');
    expect(readFileSync(join(project.belayHome, 'demo/tabsplit/src/settle.js'), 'utf8')).toContain('payments.push');
  } finally {
    belay.kill();
    await belay;
  }
});

test('the app has a command line, which serves the panel where there is no display @app', async () => {
  await using project = new Project();
  const user = await newUser(project, { DISPLAY: '' });
  const link = join(project.folder, 'bin', 'belay');
  symlinkSync(join(app, 'resources', 'bin', 'belay'), link);
  expect(JSON.parse((await user`belay tracks --json --repo ${project.repo}`).stdout)[0].name).toBe('maths');
  await using panel = await servedBy(user`belay --json`);
  expect(await (await fetch(panel.url)).text()).toContain('<title>Belay</title>');
});

test('under an AppImage’s variables, a runner is started through the image @app', async () => {
  await using project = new Project();
  // A script stands in for the image, which cannot be built offline.
  const APPIMAGE = join(project.folder, 'Belay.AppImage');
  writeFileSync(APPIMAGE, `#!/bin/sh\ntouch "$0.mounted"\nexec "$APPDIR/belay-desktop" "$@"\n`, { mode: 0o755 });
  const user = await newUser(project, { APPIMAGE, APPDIR: app });
  const belay = async (...args: string[]) =>
    JSON.parse((await user(join(app, 'resources/bin/belay'), [...args, '--json'])).stdout);
  const campaign = await belay('demo', '--detach');
  expect(campaign).toMatchObject({ status: 'running' });
  expect((await belay('stop', campaign.id)).status).toBe('stopped');
  expect(existsSync(`${APPIMAGE}.mounted`)).toBe(true);
});

test('the fuses are set, and one OpenCode and the sandbox’s helpers are unpacked @app', async () => {
  const asNode = execa({ env: { ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: '--require=./not-there' }, reject: false });
  expect((await asNode(join(app, 'belay-desktop'), ['--print', '"Node"'])).stdout).toBe('Node');
  const fuses = stripVTControlCharacters(
    (await execa('electron-fuses', ['read', '--app', join(app, 'belay-desktop')])).stdout,
  );
  for (const fuse of ['EnableNodeCliInspectArguments is Disabled', 'OnlyLoadAppFromAsar is Enabled'])
    expect(fuses).toContain(fuse);
  const unpacked = (pattern: string) => globSync(pattern, { cwd: join(app, 'resources') });
  expect(unpacked('**/opencode-*/bin/*')).toHaveLength(1);
  expect(unpacked(`node_modules/@anthropic-ai/sandbox-runtime/vendor/seccomp/${process.arch}/*`)).toHaveLength(1);
});
