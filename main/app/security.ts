import { app, protocol, session, type IpcMainInvokeEvent } from 'electron';
import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { isInside } from '../store/files.ts';
import { installed } from '../store/paths.ts';

const scheme = 'belay';
export const pageUrl = `${scheme}://app/index.html`;

const policy = [
  "default-src 'none'",
  "script-src 'self'",
  // The diff viewer writes its colours into style attributes.
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  "font-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

const mediaTypes: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
};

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
  const root = installed('out', 'renderer');
  protocol.handle(scheme, async ({ url }) => {
    const path = join(root, new URL(url).pathname);
    const body = isInside(root, path) ? await readFile(path).catch(() => null) : null;
    const headers = {
      'content-type': mediaTypes[extname(path)] ?? 'application/octet-stream',
      'content-security-policy': policy,
    };
    return new Response(body, { status: body ? 200 : 404, headers });
  });
  const { defaultSession } = session;
  defaultSession.setPermissionRequestHandler((_, __, answer) => answer(false));
  defaultSession.setPermissionCheckHandler(() => false);
  // It would download a dictionary.
  defaultSession.setSpellCheckerEnabled(false);
  defaultSession.setSpellCheckerLanguages([]);
}

export function isOurPage({ senderFrame }: IpcMainInvokeEvent): boolean {
  return senderFrame?.url === pageUrl && senderFrame.parent === null;
}
