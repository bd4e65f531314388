import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { onBlockedHost, reportBlocked } from './blocked-hosts.ts';
import { withDevices } from './devices.ts';
import { bubblewrap } from './linux.ts';
import { seatbelt } from './macos.ts';
import { defaultLimits } from './resources/limits.ts';
import { enforceLimits } from './resources/watch.ts';
import type { Sandbox } from './sandbox.ts';
import { openUnixLauncher } from './unix.ts';
import { openWindowsLauncher } from './windows/launcher.ts';

const helperPackage = '@anthropic-ai/sandbox-runtime';

/** The helper itself refuses a platform that is none of these three. */
export async function openSandbox(platform = process.platform): Promise<Sandbox> {
  const launcher =
    platform === 'win32'
      ? openWindowsLauncher(reportBlocked)
      : await openUnixLauncher(platform === 'darwin' ? seatbelt : bubblewrap, reportBlocked);
  const manifest = createRequire(import.meta.url).resolve(`${helperPackage}/package.json`);
  const { version } = JSON.parse(readFileSync(manifest, 'utf8')) as { version: string };
  return {
    ...launcher,
    helper: `${helperPackage}@${version}`,
    async launch(policy, script, options) {
      const limits = { ...defaultLimits(), ...policy.limits };
      const child = await launcher.launch({ ...withDevices(policy, platform), limits }, script, options);
      return enforceLimits(child, limits, policy.write, platform);
    },
    onBlockedHost,
  };
}
