import { execFileSync } from 'node:child_process';
import { lstatSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { shortcutsOn } from '#main/services/project/shortcut.ts';
import { toastCommand } from '#main/services/runner/toast.ts';
import { isLeased, tryLease } from '../files/lease.ts';
import { installRemedy, launchRemedy } from '../sandbox/remedies.ts';
import { isInPlainSight, systemFoldersOn } from './folders.ts';
import { unpacked } from './installation.ts';
import { findGitBash, linkProgram } from './shell.ts';
import { sandboxSupport } from './support.ts';

const folder = mkdtempSync(join(tmpdir(), 'belay-platforms-'));
afterAll(() => rmSync(folder, { recursive: true }));
const hasBash = process.platform !== 'win32';
const output = (program: string, ...args: string[]) => execFileSync(program, args, { encoding: 'utf8' });

describe('paths', () => {
  test.for([
    ['linux', '/usr/src/app', true],
    ['linux', '/srv/app', false],
    ['darwin', '/opt/homebrew/src/app', true],
    ['darwin', '/Users/me/app', false],
    ['darwin', '/System/Volumes/Data/Users/me/app', false],
    ['darwin', '/Library/Keychains', false],
    ['win32', 'D:\\code\\app', true],
    ['win32', 'C:\\Users\\me2\\app', true],
    ['win32', 'c:/users/ME/app', false],
  ] as const)('on %s, is %s readable unless hidden: %s', ([platform, path, expected]) => {
    expect(isInPlainSight(path, platform, 'C:\\Users\\me')).toBe(expected);
  });

  test('Windows names its own system folders', () => {
    expect(systemFoldersOn('win32', { SystemRoot: 'E:\\Win', ProgramFiles: 'E:\\P' })).toEqual(['E:\\Win', 'E:\\P']);
  });

  test('a packaged program is found beside the archive', () => {
    const paths = ['C:\\r\\app.asar\\a.exe', '/r/app.asar/a', '/r/app.asar.unpacked/a', '/myapp.asar/a'];
    expect(paths.map(unpacked)).toEqual(['C:\\r\\app.asar.unpacked\\a.exe', paths[2], paths[2], paths[3]]);
  });
});

describe('shells', () => {
  test.for(['cmd', 'bin', 'mingw64\\bin'])('Git Bash is found from the git in %s, past a shim', (place) => {
    const bash = 'C:\\Git\\usr\\bin\\bash.exe';
    const gits = ['C:\\scoop\\shims\\git.exe', `C:\\Git\\${place}\\git.exe`];
    expect(findGitBash(gits, (path) => path === bash)).toEqual({ root: 'C:\\Git', bash });
    expect(() => findGitBash(gits, () => false)).toThrow(/Install Git for Windows/);
  });

  test.runIf(hasBash).for(['linux', 'win32'] as const)('a tool is linked on %s', (platform) => {
    const [program, link] = [join(folder, "it's a tool"), join(folder, platform)];
    writeFileSync(program, '#!/bin/sh\nprintf "%s|" "$@"', { mode: 0o755 });
    linkProgram(program, link, platform);
    expect([output(link, 'a b', ''), lstatSync(link).isSymbolicLink()]).toEqual(['a b||', platform === 'linux']);
  });
});

test('a lease keeps out a second holder, in the same process too, until it is given up', () => {
  const path = join(folder, 'lease');
  {
    using _lease = tryLease(path);
    expect([isLeased(path), tryLease(path)]).toEqual([true, null]);
  }
  expect(isLeased(path)).toBe(false);
});

describe('shortcuts', () => {
  test.runIf(hasBash)('the macOS bundle starts Belay with its home', () => {
    const command = ['sh', '-c', 'printf "%s|%s" "$BELAY_HOME" "$0"', "it's $x"];
    const shortcuts = shortcutsOn('darwin', { home: '/Users/me', env: {}, belayHome: '/a "b" `c`', command });
    const bundle = '/Users/me/Applications/Open Belay.app';
    const name = /CFBundleExecutable<\/key><string>(.*?)</.exec(shortcuts[bundle][`${bundle}/Contents/Info.plist`])[1];
    expect(output('sh', '-c', shortcuts[bundle][`${bundle}/Contents/MacOS/${name}`])).toBe('/a "b" `c`|it\'s $x');
  });

  test('the Start menu’s entry keeps % and & as text', () => {
    const opener = {
      home: 'C:\\me',
      env: {},
      belayHome: 'C:\\R&D',
      command: ['C:\\a b\\node.exe', 'C:\\%OS%\\cli.js'],
    };
    const path = 'C:\\me\\AppData\\Roaming\\Microsoft\\Windows\\Start Menu\\Programs\\Belay.cmd';
    expect(shortcutsOn('win32', opener)[path][path]).toContain(
      '\r\nset "BELAY_HOME=C:\\R&D"\r\nstart "Belay" /min "C:\\a b\\node.exe" "C:\\%%OS%%\\cli.js"\r\n',
    );
  });

  test('the desktop entry follows XDG_DATA_HOME', () => {
    const opener = { home: '/nobody', env: { XDG_DATA_HOME: '/data' }, belayHome: '/5%', command: ['/a $b'] };
    const path = '/data/applications/belay.desktop';
    expect(shortcutsOn('linux', opener)).toEqual({
      [path]: { [path]: expect.stringContaining('Exec="env" "BELAY_HOME=/5%%" "/a \\\\$b"\n') },
    });
  });
});

test('a toast’s words are never part of a script', () => {
  const toast = { title: '-e "title"', body: "'; <b>&" };
  expect(toastCommand(toast, 'linux').args.slice(-3)).toEqual(['--', toast.title, "'; &lt;b>&amp;"]);
  expect(toastCommand(toast, 'darwin').args.slice(-3)).toEqual(['--', toast.title, toast.body]);
  const { program, args, env } = toastCommand(toast, 'win32');
  expect(program).toMatch(/^\w:\\.*\\powershell\.exe$/);
  expect(args).toEqual(toastCommand({ title: '', body: '' }, 'win32').args);
  expect(env).toEqual({ BELAY_TITLE: toast.title, BELAY_BODY: toast.body });
});

test('doctor warns that macOS and Windows have not been run', () => {
  expect(sandboxSupport('helper', 'linux')).toEqual({ state: 'ok', detail: 'helper' });
  for (const [platform, name] of [
    ['darwin', 'macOS'],
    ['win32', 'Windows'],
  ] as const)
    expect(sandboxSupport('helper', platform)).toEqual({
      state: 'warning',
      detail: expect.stringContaining(`have not run it on ${name}`),
    });
});

test('each platform is given its own remedy', () => {
  const denied = 'Operation not permitted';
  expect(launchRemedy(`bwrap: loopback: Failed RTM_NEWADDR: ${denied}`, 'linux').message).toContain('AppArmor');
  expect(launchRemedy(`sandbox-exec: sandbox_apply: ${denied}`, 'darwin').message).toContain('inside another sandbox');
  expect(launchRemedy(denied, 'win32').message).toContain('belay setup');
  expect(installRemedy('freebsd')).toContain('Linux, macOS and Windows only');
});
