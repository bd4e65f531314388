import {
  checkWindowsDependenciesAsync,
  installWindowsSandboxAsync,
  resolveSrtWin,
  VENDORED_SRT_WIN_EXE,
} from '@anthropic-ai/sandbox-runtime';
import { BelayError, messageOf } from '#shared/errors.ts';
import { unpacked } from '../../platform/installation.ts';

/** The install is one per machine, and a session starts only if it asks for what was installed. */
export const machine = {
  srtWin: { path: unpacked(VENDORED_SRT_WIN_EXE) },
  // A campaign takes six ports, so the helper's default of ten would allow one at a time.
  proxyPortRange: [60080, 60143] as [number, number],
  // OpenCode and most test suites talk to servers of their own.
  allowLoopback: true,
};

/** Makes the sandbox's account and network filter, behind one administrator's prompt. Does nothing if they are there. */
export async function installWindowsSandbox(): Promise<void> {
  const wanted = { ...machine, srtWin: resolveSrtWin(machine.srtWin) };
  if ((await checkWindowsDependenciesAsync(wanted)).errors.length === 0) return;
  // The profile grant would show every sandbox the user's registry tokens. Nor is another program's install replaced.
  const { cancelled } = await installWindowsSandboxAsync({ ...wanted, skipProfileGrant: true }).catch(
    (error: unknown) => {
      throw new BelayError(
        'missing_wall',
        `The sandbox could not be installed: ${messageOf(error)}\nIf another program installed it with other settings, only one of the two can use it: see "Windows" in docs/security.md.`,
      );
    },
  );
  if (cancelled)
    throw new BelayError(
      'missing_wall',
      'The sandbox was not installed, because the administrator’s prompt was declined. Run `belay setup` again, and accept it.',
    );
}
