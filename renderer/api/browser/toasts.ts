import type { Toast } from '#shared/api/panel.ts';

const mark = '● ';
const canNotify = 'Notification' in window;

/** A page may ask for permission to notify only just after a click. Starting a campaign is when it makes sense. */
export function askToNotify(): void {
  if (canNotify && Notification.permission === 'default') void Notification.requestPermission();
}

/** The browser's own notification where it is allowed, and a mark on the tab until the user is back. */
export function showToast({ id, title, body }: Toast, onClick: () => void): void {
  if (!document.hasFocus() && !document.title.startsWith(mark)) {
    document.title = mark + document.title;
    window.addEventListener('focus', () => (document.title = document.title.replace(mark, '')), { once: true });
  }
  if (!canNotify || Notification.permission !== 'granted') return;
  // The tag makes several tabs show one notification.
  new Notification(title, { body, tag: `${id} ${title}` }).onclick = () => {
    window.focus();
    onClick();
  };
}
