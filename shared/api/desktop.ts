import { z } from 'zod';
import { takes } from './method.ts';

export const themeSchema = z.enum(['system', 'light', 'dark']);
export type Theme = z.infer<typeof themeSchema>;

export interface FolderListing {
  /** What was typed, as an absolute path. */
  path: string;
  parent: string | null;
  folders: { name: string; path: string; repository: boolean }[];
  /** There are more than these. */
  cut: boolean;
}

export const desktopMethods = {
  /** The window's first call. It gives the repository named on the command line, if any. */
  ready: takes(z.object({})).gives<{ repo: string | null; theme: Theme }>(),
  pickFolder: takes(z.object({ title: z.string().default('Open a git repository') })).gives<string | null>(),
  /** The folders that complete a path, for a picker that the page draws itself. */
  folders: takes(z.object({ typed: z.string().max(4096) })).gives<FolderListing>(),
  /** The user is shown the whole address, and asked first. */
  openLink: takes(z.object({ url: z.url({ protocol: /^https?$/ }) })).gives<void>(),
  reveal: takes(z.object({ id: z.string(), what: z.enum(['workspace', 'report', 'ledger']) })).gives<void>(),
  /** Only a file in Belay's home. */
  showFile: takes(z.object({ path: z.string() })).gives<void>(),
  /** `session`: this computer has no secret store, so the key is kept in memory only. */
  saveKey: takes(
    z.object({
      provider: z.string().regex(/^[\w-]+$/),
      key: z
        .string()
        .trim()
        .max(4096)
        .regex(/^[ -~]+$/, 'expected a key, on one line'),
    }),
  ).gives<'stored' | 'session'>(),
  setTheme: takes(z.object({ theme: themeSchema })).gives<void>(),
};
