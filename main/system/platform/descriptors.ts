/**
 * Bash that closes every file descriptor above `keep`. Electron leaves dozens open across a spawn, among them its own
 * sockets and databases, which must neither reach a sandbox nor keep the app's processes alive through a runner.
 */
export function closeDescriptorsAbove(keep: number): string {
  return `for fd in /dev/fd/*; do fd=\${fd##*/}; [ "$fd" -le ${keep} ] || eval "exec $fd>&-"; done`;
}
