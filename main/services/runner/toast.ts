import { execa } from 'execa';
import { windowsProgram } from '#main/system/platform/folders.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { toastFor } from '#shared/wording/campaign.ts';

const appleScript = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run'];

// Windows shows a toast only in the name of an installed program, so this one goes out in PowerShell's.
const powerShell = [
  "$ErrorActionPreference = 'Stop'",
  '$toasts = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]',
  "$page = $toasts::GetTemplateContent('ToastText02')",
  "$page.GetElementsByTagName('text').Item(0).InnerText = $env:BELAY_TITLE",
  "$page.GetElementsByTagName('text').Item(1).InnerText = $env:BELAY_BODY",
  "$program = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\\WindowsPowerShell\\v1.0\\powershell.exe'",
  '$toasts::CreateToastNotifier($program).Show([Windows.UI.Notifications.ToastNotification]::new($page))',
];

/** The words travel as arguments or variables, and never as part of a script. */
export function toastCommand(
  { title, body }: { title: string; body: string },
  platform = process.platform,
): { program: string; args: string[]; env?: Record<string, string> } {
  if (platform === 'darwin')
    return { program: 'osascript', args: [...appleScript.flatMap((line) => ['-e', line]), '--', title, body] };
  if (platform !== 'win32')
    return { program: 'notify-send', args: ['--app-name=Belay', '--', title, withoutMarkup(body)] };
  return {
    program: windowsProgram('WindowsPowerShell\\v1.0\\powershell.exe'),
    args: ['-NoProfile', '-NonInteractive', '-Command', powerShell.join('; ')],
    env: { BELAY_TITLE: title, BELAY_BODY: body },
  };
}

/** A native notification from a runner with no window. A desktop that cannot show one costs the campaign nothing. */
export async function showToast(campaign: Campaign): Promise<void> {
  const toast = toastFor(campaign);
  if (!toast) return;
  const { program, args, env } = toastCommand(toast);
  const { failed } = await execa(program, args, { env, reject: false, timeout: 5000 });
  if (failed) process.stderr.write(`No notification could be shown: it needs ${program} and a desktop session.\n`);
}

/** Linux notification servers read a body as markup. */
export function withoutMarkup(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
}
