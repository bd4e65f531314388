import { checkWindowsDependenciesAsync, installWindowsSandboxAsync } from '@anthropic-ai/sandbox-runtime';
import { beforeEach, expect, test, vi } from 'vitest';
import { installSandbox } from '../install.ts';
import { sessionConfig } from './policy.ts';

vi.mock('@anthropic-ai/sandbox-runtime', async (original) => ({
  ...(await original()),
  checkWindowsDependenciesAsync: vi.fn<() => Promise<unknown>>(),
  installWindowsSandboxAsync: vi.fn<() => Promise<unknown>>(),
}));
const [check, install] = [vi.mocked(checkWindowsDependenciesAsync), vi.mocked(installWindowsSandboxAsync)];

beforeEach(() => {
  check.mockReset().mockResolvedValue({ errors: ['not provisioned'], warnings: [] });
  install.mockReset().mockResolvedValue({});
});

test('it installs what sessions ask for, without opening the profile or replacing another install', async () => {
  await installSandbox('win32');
  const empty = { cwd: 'C:\\w', read: [], write: [], readOnly: [], hidden: [], hosts: [], env: {} };
  const { network, windows } = sessionConfig(empty, ['C:\\Git']);
  expect(install).toHaveBeenCalledExactlyOnceWith({
    srtWin: expect.objectContaining({ exe: windows.srtWin.path }),
    proxyPortRange: windows.proxyPortRange,
    allowLoopback: network.allowLocalBinding,
    skipProfileGrant: true,
  });
});

test('nobody is prompted on another platform, or a second time', async () => {
  await Promise.all([installSandbox('linux'), installSandbox('darwin')]);
  check.mockResolvedValue({ errors: [], warnings: [] });
  await installSandbox('win32');
  expect(install).not.toHaveBeenCalled();
});

test('a declined prompt and a failed install are refusals', async () => {
  install.mockResolvedValueOnce({ cancelled: true }).mockRejectedValueOnce(new Error('filters already exist'));
  for (const words of ['prompt was declined', 'filters already exist'])
    await expect(installSandbox('win32')).rejects.toMatchObject({
      code: 'missing_wall',
      message: expect.stringContaining(words),
    });
});
