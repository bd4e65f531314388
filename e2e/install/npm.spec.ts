import { expect, test } from '@playwright/test';
import { execa } from 'execa';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { desktopEnv, hasElectron } from '../support/app.ts';
import { servedBy } from '../support/panel.ts';
import { Project } from '../support/project.ts';
import { honest, sourceFor } from '../support/starter-files.ts';

for (const [kind, command] of [
  ['tarball', 'bin/belay'],
  ['git', 'node_modules/.bin/belay'],
]) {
  const installed = (project: Project, env = {}) => {
    const options = { cwd: project.repo, env: { ...project.env, ...env }, extendEnv: false, reject: false };
    return (...args: string[]) => execa(join(process.env.BELAY_INSTALLS, kind, command), args, options);
  };

  test(`the demo runs, and a track is run and merged @${kind}`, async () => {
    await using project = new Project();
    const belay = async (...args: string[]) => {
      const { stdout, stderr, exitCode } = await installed(project)(...args, '--json');
      expect(exitCode, stderr).toBe(0);
      return JSON.parse(stdout);
    };
    expect((await belay('demo')).tasks.map(({ proof }) => proof)).toEqual(['proven', 'proven', 'checked', 'manual']);
    project.script(honest(1, 'one'));
    expect((await belay('run', 'maths')).tasks[0].proof).toBe('proven');
    expect((await belay('merge', 'maths')).status).toBe('merged');
    expect(project.read('src/one.js')).toBe(sourceFor('one'));
  });

  test(`bare \`belay\` tries to download Electron, and serves the panel when it cannot @${kind}`, async () => {
    await using project = new Project();
    const asked = [];
    const mirror = createServer(({ url }, response) => response.writeHead(404).end(String(asked.push(url))));
    await once(mirror.listen(0, '127.0.0.1').unref(), 'listening');
    const ELECTRON_MIRROR = `http://127.0.0.1:${(mirror.address() as AddressInfo).port}/`;
    const panel = await servedBy(installed(project, { DISPLAY: ':9', ELECTRON_MIRROR })('--json'));
    const page = await fetch(panel.url).then((response) => response.text());
    await panel[Symbol.asyncDispose]();
    expect(page).toContain('<title>Belay</title>');
    expect(asked[0]).toMatch(/electron-v[\d.]+-\w+-\w+\.zip$/);
    expect((await panel.process()).stderr).toMatch(/^! Electron could not be downloaded, so [^\n]+$/);
  });

  test(`bare \`belay\` opens the window @${kind}`, async () => {
    test.skip(!process.env.ELECTRON_OVERRIDE_DIST_PATH || !hasElectron, 'it would have to download Electron again');
    await using project = new Project();
    const { ELECTRON_OVERRIDE_DIST_PATH } = process.env;
    const belay = installed(project, { ...desktopEnv(project), ELECTRON_OVERRIDE_DIST_PATH })('--repo', '.');
    // Only the page opens the repository that the command line names.
    await expect(() =>
      expect(project.read(join(project.belayHome, 'recent-projects.json'))).toContain('maths repo'),
    ).toPass();
    process.kill(Number((await execa('pgrep', ['-P', String(belay.pid)])).stdout));
    expect((await belay).stdout).not.toContain('panel');
  });
}
