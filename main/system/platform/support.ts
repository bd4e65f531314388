const untried: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'macOS, where it follows the sandbox helper’s documentation.',
  win32:
    'Windows, where the helper is an alpha: its network filter stops ordinary programs, but not code written to defeat it. WSL 2 has Linux’s walls.',
};

/** What `doctor` says of a sandbox that has passed its rehearsal. */
export function sandboxSupport(
  helper: string,
  platform = process.platform,
): { state: 'ok' | 'warning'; detail: string } {
  if (platform === 'linux') return { state: 'ok', detail: helper };
  const where = untried[platform] ?? `${platform}.`;
  return { state: 'warning', detail: `${helper}. Belay’s makers have not run it on ${where} See docs/security.md.` };
}
