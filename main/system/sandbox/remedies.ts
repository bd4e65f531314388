import { advise, type Advice } from '#shared/advice.ts';
import { rehearseAgain } from '#shared/wording/remedies.ts';

const installSteps: Partial<Record<NodeJS.Platform, string>> = {
  linux: 'On Debian or Ubuntu, run: sudo apt-get install bubblewrap socat ripgrep.',
  darwin:
    'It needs /usr/bin/sandbox-exec, which cannot run inside another sandbox. Start Belay from an ordinary terminal.',
  win32:
    'In a terminal, run `belay setup` once in the repository: it installs the sandbox, behind an administrator’s prompt. The repository must be on a local NTFS drive.',
};

export function installRemedy(platform = process.platform): string {
  const steps = installSteps[platform] ?? 'There is one for Linux, macOS and Windows only.';
  return `${steps} Belay never runs an agent without its sandbox.`;
}

const namespaceRemedy = advise`This system does not let bubblewrap create a user namespace.
  On Ubuntu 24.04 or later, give it an AppArmor profile, as "Troubleshooting" in docs/guide.md shows.
  Elsewhere, \`sysctl user.max_user_namespaces kernel.unprivileged_userns_clone\` must show no 0.
  In a container, allow user namespaces.
Then ${rehearseAgain}`;

/** What to do about a sandbox that would not launch, judged by what it printed. */
export function launchRemedy(output: string, platform = process.platform): Advice {
  return platform === 'linux' && /namespace|uid map|Operation not permitted|Permission denied/i.test(output)
    ? namespaceRemedy
    : { message: installRemedy(platform) };
}

/** What to check, beside the user's grants, when a sandbox launched but failed to block something. */
export function wallRemedy(platform = process.platform): string {
  if (platform === 'linux') return 'check that `bwrap` on your PATH is the real bubblewrap';
  return platform === 'win32'
    ? 'keep the repository and Belay’s home inside your user profile'
    : 'keep the repository and Belay’s home inside your home folder';
}
