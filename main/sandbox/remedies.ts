export const installRemedy =
  'On Debian or Ubuntu, run: sudo apt-get install bubblewrap socat ripgrep. Belay never runs an agent without its sandbox.';

/** What to do about a sandbox that would not launch, judged by what it printed. */
export function launchRemedy(output: string): string {
  return /namespace|uid map|Operation not permitted|Permission denied/i.test(output)
    ? 'This system does not let bubblewrap create a user namespace. On Ubuntu 24.04 or later, give it an AppArmor profile, as "Troubleshooting" in docs/guide.md shows. In a container, allow user namespaces.'
    : installRemedy;
}
