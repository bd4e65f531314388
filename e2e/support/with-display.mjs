// Runs a command on a display and a session bus of its own, so that windows and toasts never reach the real desktop.
import { spawnSync } from 'node:child_process';

// The network is a loopback of its own too, because copilot runs its agent outside Belay's sandbox.
const offline = ['bwrap', '--dev-bind', '/', '/', '--unshare-net', '--die-with-parent', '--'];
const isolated = [
  ...offline,
  'xvfb-run',
  '--auto-servernum',
  '--server-args=-screen 0 1600x1000x24',
  'dbus-run-session',
  '--',
];
const [program, ...args] = [...(process.platform === 'linux' ? isolated : []), ...process.argv.slice(2)];
const { status } = spawnSync(program, args, { stdio: 'inherit', env: { ...process.env, WAYLAND_DISPLAY: undefined } });
process.exit(status ?? 1);
