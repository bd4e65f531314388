import { expect, test } from 'vitest';
import { givenDevices, givenMemory } from './resources.ts';

test('GPU devices go only to a job that Slurm gave one', () => {
  const inDev = ['sda', 'nvme0', 'nvidia0', 'nvidia1', 'nvidiactl', 'nvidia-uvm', 'tty0'];
  expect(givenDevices({ CUDA_VISIBLE_DEVICES: '0' }, inDev).join()).toBe(
    '/dev/nvidia0,/dev/nvidia1,/dev/nvidiactl,/dev/nvidia-uvm',
  );
  for (const none of [undefined, '', 'NoDevFiles'])
    expect(givenDevices({ CUDA_VISIBLE_DEVICES: none }, inDev)).toEqual([]);
});

test('a job may use all the memory that Slurm gave it, unless `memory_gb` is less', () => {
  expect(givenMemory({ SLURM_MEM_PER_NODE: '524288' })).toBe(512 * 1024 ** 3);
  expect(givenMemory({ SLURM_MEM_PER_CPU: '1024', SLURM_CPUS_ON_NODE: '4' }, 9)).toBe(4 * 1024 ** 3);
  expect(givenMemory({ SLURM_MEM_PER_NODE: '4096' }, 1)).toBe(1024 ** 3);
  expect(givenMemory({ SLURM_MEM_PER_NODE: '1' })).toBe(givenMemory({}));
});
