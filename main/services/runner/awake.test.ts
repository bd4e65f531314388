import { expect, test } from 'vitest';
import { inhibitorFor } from './awake.ts';

test('Linux and macOS hold off sleep for as long as `cat` has its input, and leave the screen alone', () => {
  expect(inhibitorFor('linux').join(' ')).toMatch(/^systemd-inhibit --what=sleep --mode=block .* cat$/);
  expect(inhibitorFor('darwin')).toEqual(['caffeinate', '-i', '-s', 'cat']);
});

test('Windows asks for the system, continuously, until its input closes', () => {
  const [program, ...args] = inhibitorFor('win32');
  const script = Buffer.from(args.at(-1), 'base64').toString('utf16le');
  expect([program, args.at(-2)]).toEqual(['powershell.exe', '-EncodedCommand']);
  expect(script).toContain(`SetThreadExecutionState([uint32]${0x8000_0000 + 0x1})`);
  expect(script).toMatch(/In\.ReadToEnd\(\)$/);
});
