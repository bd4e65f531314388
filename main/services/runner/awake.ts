import { spawn } from 'node:child_process';

// ES_CONTINUOUS | ES_SYSTEM_REQUIRED, in decimal because PowerShell reads 0x80000001 as a negative number.
const windowsScript = `$power = Add-Type -PassThru -Name Power -Namespace Belay -MemberDefinition '[DllImport("kernel32.dll")] public static extern uint SetThreadExecutionState(uint flags);'
if ($power::SetThreadExecutionState([uint32]2147483649) -eq 0) { exit 1 }
[void][Console]::In.ReadToEnd()`;

/** A command that holds off sleep until its standard input closes. The screen may still go dark and lock. */
export function inhibitorFor(platform: NodeJS.Platform): [program: string, ...args: string[]] {
  if (platform === 'darwin') return ['caffeinate', '-i', '-s', 'cat'];
  if (platform === 'win32') {
    const encoded = Buffer.from(windowsScript, 'utf16le').toString('base64');
    return ['powershell.exe', '-NoProfile', '-NonInteractive', '-InputFormat', 'None', '-EncodedCommand', encoded];
  }
  return ['systemd-inhibit', '--what=sleep', '--mode=block', '--who=Belay', '--why=A campaign is running', 'cat'];
}

/** The kernel closes the pipe however this process ends, so the machine is never left unable to sleep. */
export function keepAwake(platform: NodeJS.Platform, onFailure: (words: string) => void): Disposable {
  const [program, ...args] = inhibitorFor(platform);
  // With no terminal, it can neither ask for a password nor be ended by a Ctrl-C that the runner has yet to act on.
  const detached = platform !== 'win32';
  const child = spawn(program, args, { stdio: ['pipe', 'ignore', 'ignore'], detached, windowsHide: true });
  let wanted = true;
  const fail = (how: string): void => {
    if (wanted) onFailure(`Nothing keeps this machine awake, because ${program} ${how}. If it sleeps, work pauses.`);
    wanted = false;
  };
  child.once('error', () => fail('could not be started')).once('exit', () => fail('failed'));
  child.unref();
  return {
    [Symbol.dispose]() {
      wanted = false;
      child.stdin?.destroy();
    },
  };
}
