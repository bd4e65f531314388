import { create } from 'zustand';
import type { LinkState } from './connection.ts';

/** What the desktop app would put in a dialog of the system's. */
export type Question =
  | { about: 'folder'; title?: string; dropped?: string }
  | { about: 'link'; url: string; signIn?: boolean }
  | { about: 'path'; path: string };

interface Browser {
  link: LinkState;
  /** Some code failed to load, and a browser tries it again only in a fresh page. */
  incomplete: boolean;
  asking: { question: Question; close: (answer?: string) => void } | null;
}

export const useBrowser = create<Browser>(() => ({ link: 'connecting', incomplete: false, asking: null }));

/** Resolves when the dialog closes. */
export function ask(question: Question): Promise<string | null> {
  useBrowser.getState().asking?.close();
  return new Promise((resolve) => {
    const close = (answer?: string): void => {
      useBrowser.setState({ asking: null });
      resolve(answer ?? null);
    };
    useBrowser.setState({ asking: { question, close } });
  });
}
