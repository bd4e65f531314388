import { z } from 'zod';
import { takes } from './method.ts';

export const themeSchema = z.enum(['system', 'light', 'dark']);
export type Theme = z.infer<typeof themeSchema>;

/** What the menus and the command palette can do, with their shortcuts. */
export const commands = {
  open: { label: 'Open Repository…', keys: 'CmdOrCtrl+O' },
  newTrack: { label: 'New Track…', keys: 'CmdOrCtrl+N' },
  newConversation: { label: 'New Conversation', keys: 'CmdOrCtrl+Shift+N' },
  settings: { label: 'Project Settings', keys: 'CmdOrCtrl+,' },
  palette: { label: 'Command Palette…', keys: 'CmdOrCtrl+K' },
  morning: { label: 'Morning', keys: 'CmdOrCtrl+0' },
  copilot: { label: 'Copilot', keys: 'CmdOrCtrl+1' },
  autoresearch: { label: 'Autoresearch', keys: 'CmdOrCtrl+2' },
  autodev: { label: 'Autodev', keys: 'CmdOrCtrl+3' },
  demo: { label: 'Try the Demo', keys: undefined },
} as const;
export type CommandName = keyof typeof commands;

export const desktopMethods = {
  /** The window's first call. It gives the repository named on the command line, if any. */
  ready: takes(z.object({})).gives<{ repo: string | null; theme: Theme }>(),
  pickFolder: takes(z.object({})).gives<string | null>(),
  /** The user is shown the whole address, and asked first. */
  openLink: takes(z.object({ url: z.url({ protocol: /^https?$/ }) })).gives<void>(),
  reveal: takes(z.object({ id: z.string(), what: z.enum(['workspace', 'report', 'ledger']) })).gives<void>(),
  /** `session`: this computer has no secret store, so the key is kept in memory only. */
  saveKey: takes(z.object({ provider: z.string().regex(/^[\w-]+$/), key: z.string().trim().min(1).max(4096) })).gives<
    'stored' | 'session'
  >(),
  setTheme: takes(z.object({ theme: themeSchema })).gives<void>(),
};
