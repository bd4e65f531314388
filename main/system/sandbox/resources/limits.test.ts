import { expect, test } from 'vitest';
import { GB, machineMemory, memoryLimit } from '../../platform/memory.ts';
import { kernelLimits } from './kernel-limits.ts';

const usual = Math.floor(machineMemory() * 0.75);

test.for([
  ['nobody sets it', undefined, undefined, usual],
  ['a repository lowers it', 0.5, undefined, GB / 2],
  ['a repository cannot raise it', 1e300, undefined, usual],
  ['the user overrides the repository', 0.25, 0.5, GB / 2],
  ['the user can raise it to all that there is', undefined, 1e6, machineMemory()],
] as const)('memory_gb: %s', ([, repository, user, bytes]) => {
  expect(memoryLimit(repository, user)).toBe(bytes);
});

test('the kernel counts processes only where it counts each sandbox apart', () => {
  const kernels = ['4.18.0-553.el8', '5.4.0', '5.13.19', '5.14.0-427.el9', '6.1.0', '10.0.1'];
  const counted = kernels.filter((kernel) => kernelLimits({ processes: 100 }, kernel).includes('ulimit -u 125'));
  expect(counted).toEqual(kernels.slice(3));
});
