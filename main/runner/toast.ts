import { execa } from 'execa';
import type { Campaign } from '#shared/campaign.ts';
import { toastFor } from '#shared/wording.ts';

/** A native notification from a runner with no window. A desktop that cannot show one costs the campaign nothing. */
export async function showToast(campaign: Campaign): Promise<void> {
  const toast = toastFor(campaign);
  if (!toast) return;
  const { title, body } = toast;
  const appleScript = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run'];
  const [program, args] =
    process.platform === 'darwin'
      ? ['osascript', [...appleScript.flatMap((line) => ['-e', line]), '--', title, body]]
      : ['notify-send', ['--app-name=Belay', '--', title, withoutMarkup(body)]];
  const { failed } = await execa(program, args, { reject: false, timeout: 5000 });
  if (failed) process.stderr.write(`No notification could be shown: it needs ${program} and a desktop session.\n`);
}

/** Linux notification servers read a body as markup. */
export function withoutMarkup(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
}
