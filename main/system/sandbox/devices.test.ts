import { mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findDevices, withDevices } from './devices.ts';

const policy = { cwd: '/w', read: [], write: [], readOnly: [], hidden: [], hosts: [], env: { PATH: '/usr/bin' } };

test.for(['darwin', 'win32'] as const)('a device is refused on %s, and no grant changes nothing', (platform) => {
  expect(() => withDevices({ ...policy, devices: ['/dev/nvidia0'] }, platform)).toThrow(/only the Linux sandbox/);
  expect(withDevices({ ...policy, devices: [] }, platform)).toEqual({ ...policy, devices: [] });
});

describe.runIf(process.platform === 'linux')('on Linux', () => {
  function folderUnderDev() {
    const folder = mkdtempSync('/dev/shm/belay-');
    onTestFinished(() => rmSync(folder, { recursive: true }));
    return folder;
  }

  test('globs, braces and repeats give each node once', () => {
    expect(findDevices(['/dev/{null,zero}', '/dev/nul?', '/dev//zero'])).toEqual(['/dev/null', '/dev/zero']);
  });

  test.for([
    ['/etc/passwd', 'is not under /dev'],
    ['nvidia0', 'is not under /dev'],
    ['/dev', 'is not under /dev'],
    ['/dev/', 'is not under /dev'],
    ['/dev/../etc', 'is not under /dev'],
    ['/dev/NULL', 'matches no device'],
    ['/dev/pts', 'a way round the sandbox'],
    ['/dev/fd', 'a way round the sandbox'],
    ['/dev/*', 'Narrow it|not a device|not under /dev'],
  ])('%s is refused', ([pattern, words]) => {
    expect(() => findDevices([pattern])).toThrow(new RegExp(`config.toml: devices: .*(${words})`));
  });

  const disk = readdirSync('/dev', { withFileTypes: true }).find((entry) => entry.isBlockDevice());
  test.runIf(disk)('a disk is refused', () => {
    expect(() => findDevices([`/dev/${disk?.name}`])).toThrow(/A disk/);
  });

  test('a folder may hold links to devices, but no file and no link that leads out', () => {
    const folder = folderUnderDev();
    symlinkSync('/dev/zero', `${folder}/card`);
    symlinkSync(folder, `${folder}/loop`);
    expect(findDevices([folder])).toEqual([`${folder}/card`]);
    symlinkSync(import.meta.filename, `${folder}/out`);
    expect(() => findDevices([folder])).toThrow(/leads to .*devices\.test\.ts, which is not under \/dev/);
    writeFileSync(`${folder}/notes`, '');
    expect(() => findDevices([`${folder}/notes`])).toThrow(/is not a device/);
  });
});
