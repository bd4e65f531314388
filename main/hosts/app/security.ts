import { app, protocol, session, type IpcMainInvokeEvent } from 'electron';
import { readPageFile } from '../panel/page.ts';

const scheme = 'belay';
export const pageUrl = `${scheme}://app/`;

/** Must be called before the app is ready. */
export function lockDownEarly(): void {
  protocol.registerSchemesAsPrivileged([{ scheme, privileges: { standard: true, secure: true, codeCache: true } }]);
  app.on('web-contents-created', (_, contents) => {
    contents.on('will-navigate', (event) => event.preventDefault());
    contents.on('will-attach-webview', (event) => event.preventDefault());
    contents.setWindowOpenHandler(() => ({ action: 'deny' }));
  });
}

export function servePage(): void {
  protocol.handle(scheme, async ({ url }) => {
    const { body, ...head } = await readPageFile(new URL(url).pathname);
    return new Response(body, head);
  });
  const { defaultSession } = session;
  defaultSession.setPermissionRequestHandler((_, __, answer) => answer(false));
  defaultSession.setPermissionCheckHandler(() => false);
  // It would download a dictionary.
  defaultSession.setSpellCheckerEnabled(false);
  defaultSession.setSpellCheckerLanguages([]);
}

export function isOurPage({ senderFrame }: IpcMainInvokeEvent): boolean {
  return senderFrame?.url.startsWith(pageUrl) === true && senderFrame.parent === null;
}
