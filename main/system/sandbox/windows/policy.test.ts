import { SandboxRuntimeConfigSchema } from '@anthropic-ai/sandbox-runtime';
import { expect, test } from 'vitest';
import { sessionConfig, windowsVariables } from './policy.ts';

const inputs = { env: { SystemRoot: 'C:\\Windows', ProgramFiles: 'C:\\Program Files' }, exists: () => true };
const [repo, tree, own] = ['D:\\code\\app', 'D:\\code\\app.belay\\w1', 'D:\\code\\app.belay\\.w1'];
const policy = {
  cwd: tree,
  read: ['C:\\Windows', 'c:\\program files\\nodejs', 'C:\\Users\\me\\tools', `${own}\\git`],
  write: [tree, `${own}\\agent-tmp`],
  readOnly: [`${tree}\\.git`],
  hidden: ['/etc/ssh', repo, `${repo}.belay`],
  hosts: [],
  env: {},
};

test('a policy becomes grants and denials that the helper accepts', () => {
  const config = sessionConfig(policy, ['C:\\Users\\me\\Git'], inputs);
  expect(SandboxRuntimeConfigSchema.parse(config).filesystem).toEqual({
    allowRead: ['C:\\Users\\me\\tools', `${own}\\git`, 'C:\\Users\\me\\Git'],
    allowWrite: policy.write,
    denyRead: [repo],
    denyWrite: [`${tree}\\.git`],
  });
  expect(config.network.allowedDomains).toEqual([]);
});

test('Belay’s git is granted its whole directory, since a file that is replaced loses its own grant', () => {
  const git = { ...policy, read: [], env: { GIT_DIR: `${own}\\git` } };
  expect(sessionConfig(git, ['C:\\Program Files\\Git'], inputs).filesystem.allowRead).toEqual([`${own}\\git`]);
});

test('a policy that hides part of the work tree is refused', () => {
  const masking = { ...policy, hidden: [`${tree}\\.opencode`] };
  expect(() => sessionConfig(masking, ['C:\\Git'], inputs)).toThrow(/\.opencode would configure the agent.*WSL 2/);
});

test('no program is sent to the shared account’s home', () => {
  expect(windowsVariables({ HOME: 'D:\\h', TMPDIR: 'D:\\t' })).toMatchObject({
    USERPROFILE: 'D:\\h',
    APPDATA: 'D:\\h\\AppData\\Roaming',
    TEMP: 'D:\\t',
  });
  expect(windowsVariables({})).toEqual({ HOME: '/nonexistent' });
});
