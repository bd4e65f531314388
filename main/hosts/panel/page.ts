import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { isInside } from '#main/system/platform/folders.ts';
import { installed } from '#main/system/platform/installation.ts';
import { placeOf } from '#shared/places.ts';

const policy = [
  "default-src 'none'",
  "script-src 'self'",
  // The diff viewer writes its colours into style attributes.
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  "font-src 'self'",
  "connect-src 'self'",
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

export interface PageFile {
  status: 200 | 404;
  headers: Record<string, string>;
  body: Buffer<ArrayBuffer> | null;
}

/** One of the renderer's files, as the window and a browser are both given it. */
export async function readPageFile(pathname: string): Promise<PageFile> {
  const root = installed('out', 'renderer');
  const path = join(root, pathname === '/' || placeOf(pathname) ? 'index.html' : pathname);
  const body = isInside(root, path) ? await readFile(path).catch(() => null) : null;
  const headers = {
    'content-type': mediaTypes[extname(path)] ?? 'application/octet-stream',
    'content-security-policy': policy,
  };
  return { status: body ? 200 : 404, headers, body };
}
