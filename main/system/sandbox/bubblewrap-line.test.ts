import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { completeLine } from './bubblewrap-line.ts';

const limits = { memoryBytes: 4000 };

test.skipIf(process.platform === 'win32')('devices and sizes go beside the real options, and paths stay text', () => {
  const command = `printf '%s|' --bind '/a --dev /dev --tmpfs b'"'"'s' '' --tmpfs /tmp --dev /dev --disable-userns -- 'x --dev /dev'`;
  const node = "/dev/a b'$(echo c)!";
  const line = completeLine(command, { devices: [node], limits }, 'bwrap');
  expect(execFileSync('bash', ['-c', line], { encoding: 'utf8' })).toBe(
    "--bind|/a --dev /dev --tmpfs b's||--size|1000|--tmpfs|/tmp|--dev|/dev|" +
      `--dev-bind|${node}|${node}|--size|1000|--tmpfs|/dev/shm|--remount-ro|/dev|--unshare-ipc|` +
      '--disable-userns|--|x --dev /dev|',
  );
});

test('options that are only in a quoted word do not count', () => {
  expect(() => completeLine("bwrap --disable-userns '--dev /dev'", { limits }, 'bwrap')).toThrow(/no \/dev/);
  expect(() => completeLine("bwrap --dev /dev 'a --disable-userns b'", { limits }, 'bwrap')).toThrow(/older than/);
});
