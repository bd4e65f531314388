import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, delimiter, isAbsolute, join } from 'node:path';
import picomatch from 'picomatch';
import { BelayError } from '#shared/errors.ts';
import { namesIn } from '../files/folders.ts';
import { isInside } from '../platform/folders.ts';
import { userConfigPath } from '../settings/load.ts';
import type { Policy } from './sandbox.ts';

// CUDA and ROCm also read /sys, /proc/driver, /usr and /etc/ld.so.cache, which every Linux sandbox has already.
const driverFolders = ['/opt/{cuda,nvidia,rocm,amdgpu}*', '/run/opengl-driver'];
const driverVariables = [
  'CUDA_VISIBLE_DEVICES',
  'CUDA_DEVICE_ORDER',
  'CUDA_HOME',
  'CUDA_PATH',
  'HIP_VISIBLE_DEVICES',
  'ROCR_VISIBLE_DEVICES',
  'HSA_OVERRIDE_GFX_VERSION',
  'ROCM_PATH',
  'HIP_PATH',
  'LD_LIBRARY_PATH',
];
const unsafeDevices = /^\/dev\/(k?mem|port|tty\d*|ptmx|console|vcs\w*|std(in|out|err)|(pts|fd)(\/.*)?)$/;

function refuse(pattern: string, problem: string): never {
  throw new BelayError('bad_settings', `${userConfigPath()}: devices: "${pattern}" ${problem}`);
}

/** Expands a glob by hand, because glob libraries do not list device nodes. */
function matching(pattern: string): string[] {
  const step = (folders: string[], segment: string): string[] => {
    const matches = picomatch(segment, { nonegate: true });
    return folders.flatMap((folder) => namesIn(folder).flatMap((name) => (matches(name) ? join(folder, name) : [])));
  };
  return pattern.split('/').filter(Boolean).reduce(step, ['/']);
}

/** A folder expands to the device nodes in it now, so its other files, and later ones, are never mounted. */
function nodesAt(path: string, pattern: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return [];
  const real = unsafeDevices.test(path) ? path : realpathSync(path);
  if (!real.startsWith('/dev/')) refuse(pattern, `leads to ${real}, which is not under /dev. Use \`read\` for files.`);
  if (stats.isBlockDevice() || unsafeDevices.test(real))
    refuse(pattern, `includes ${path}. A disk, memory or a terminal would be a way round the sandbox. Narrow it.`);
  if (stats.isCharacterDevice()) return [path];
  if (!stats.isDirectory()) refuse(pattern, `includes ${path}, which is not a device. Use \`read\` for files.`);
  return readdirSync(path, { withFileTypes: true })
    .filter(
      (entry) => !entry.isSymbolicLink() || !statSync(join(path, entry.name), { throwIfNoEntry: false })?.isDirectory(),
    )
    .flatMap((entry) => nodesAt(join(path, entry.name), pattern));
}

export function findDevices(patterns: readonly string[]): string[] {
  const nodes = patterns.flatMap((pattern) => {
    if (!pattern.startsWith('/dev/') || pattern.split('/').includes('..') || basename(pattern) === 'dev')
      refuse(pattern, 'is not under /dev. Name devices, as in "/dev/nvidia*" or "/dev/dri".');
    const found = matching(pattern).flatMap((path) => nodesAt(path, pattern));
    // A missing device is an error: otherwise the work would silently run on the CPU.
    if (found.length === 0) refuse(pattern, 'matches no device. Check that its driver is loaded, or remove it.');
    return found;
  });
  return [...new Set(nodes)];
}

/** Turns a policy's device patterns into nodes, and adds what GPU libraries need beside them. */
export function withDevices(policy: Policy, platform: NodeJS.Platform, env = process.env): Policy {
  const [first] = policy.devices ?? [];
  if (!policy.devices || first === undefined) return policy;
  if (platform !== 'linux') refuse(first, 'cannot be granted: only the Linux sandbox can pass devices in. Remove it.');
  const folders = driverFolders.flatMap(matching).filter((path) => statSync(path, { throwIfNoEntry: false }));
  const tools = (env.PATH ?? '')
    .split(delimiter)
    .filter((path) => isAbsolute(path) && folders.some((folder) => isInside(folder, path)));
  // An empty CUDA_VISIBLE_DEVICES means "none", so it is passed on too.
  const variables = driverVariables.flatMap((name) => (env[name] === undefined ? [] : [[name, env[name]] as const]));
  return {
    ...policy,
    devices: findDevices(policy.devices),
    read: [...policy.read, ...folders, ...folders.map((path) => realpathSync(path))],
    env: { ...Object.fromEntries(variables), ...policy.env, PATH: [policy.env.PATH, ...tools].join(delimiter) },
  };
}
