import { navigate, useLocationProperty } from 'wouter/use-browser-location';
import { placeOf, type Place } from '#shared/places.ts';

// The address is the only record of where the user is: `/autodev/campaign/ID/review?repo=…&file=…`. Its path names a
// place and what is open there. Its query names the project, and holds details such as an open task or dialog.

type Details = Record<string, string | undefined>;

const detailOf = (name: string): string | undefined => new URLSearchParams(location.search).get(name) ?? undefined;

export const currentPlace = (): Place | undefined => placeOf(location.pathname);
export const currentRepo = (): string | null => detailOf('repo') ?? null;

export const usePlace = (): Place | undefined => useLocationProperty(currentPlace);
export const useRepo = (): string | null => useLocationProperty(currentRepo);
export const useDetail = (name: string): string | undefined => useLocationProperty(() => detailOf(name));

export function addressOf(path: string, details: Details): string {
  const given = Object.entries(details).filter((entry): entry is [string, string] => entry[1] !== undefined);
  // A slash is legal in a query, and a path reads better with its own.
  const query = new URLSearchParams(given).toString().replaceAll('%2F', '/');
  return query ? `${path}?${query}` : path;
}

function hereWith(changes: Details): string {
  return addressOf(location.pathname, { ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });
}

/** Counts what the user has done to leave a view, which includes closing a dialog. */
let moves = 0;

/** Call it before slow work. The result says whether the user is still there, and so may be shown the outcome. */
export function watchForLeaving(): () => boolean {
  const before = moves;
  return () => moves === before;
}

/** Goes to an address, so that Back returns. */
export function visit(address: string): void {
  moves++;
  const here = hereWith({ dialog: undefined });
  if (detailOf('dialog')) navigate(here, { replace: true });
  if (address !== here) navigate(address);
}

/** Spells out an address that left something to a default, so that the view stays when the default changes. */
export function settleOn(address: string): void {
  const { pathname, searchParams } = new URL(address, location.href);
  navigate(addressOf(pathname, { ...Object.fromEntries(searchParams), dialog: detailOf('dialog') }), { replace: true });
}

/** Changes details of the view, without a step for Back. */
export function setDetails(changes: Details): void {
  navigate(hereWith(changes), { replace: true });
}

export function visitDetails(changes: Details): void {
  visit(hereWith({ ...changes, dialog: undefined }));
}

export function openDialog(name: string): void {
  moves++;
  setDetails({ dialog: name });
}

/** A dialog with a form is part of the address, so that a reload keeps it open. */
export function useDialog(name: string): { isOpen: boolean; open: () => void; close: () => void } {
  const close = (): void => {
    if (detailOf('dialog') !== name) return;
    moves++;
    setDetails({ dialog: undefined });
  };
  return { isOpen: useDetail('dialog') === name, open: () => openDialog(name), close };
}

/** One of this tab's earlier addresses: the last at a place, the last outside the settings, or the last of all. */
export function lastAddress(where: Place | 'work' | 'any', repo: string | null = null): string | null {
  return sessionStorage.getItem(`address ${where} ${repo}`);
}

function remember(): void {
  const place = currentPlace();
  if (!place) return;
  const address = hereWith({ dialog: undefined });
  sessionStorage.setItem('address any null', hereWith({}));
  sessionStorage.setItem(`address ${place} ${currentRepo()}`, address);
  if (place !== 'settings') sessionStorage.setItem(`address work ${currentRepo()}`, address);
}

export function followAddress(): void {
  window.addEventListener('popstate', () => moves++);
  // The router sends the last two.
  for (const event of ['popstate', 'pushState', 'replaceState']) window.addEventListener(event, remember);
  remember();
}

/** Goes to whatever was last open at a place. */
export function visitPlace(place: Place, repo: string | null): void {
  visit(lastAddress(place, repo) ?? addressOf(`/${place}`, { repo: repo ?? undefined }));
}

/** The address in a link that was copied from a browser, whichever port it was served on. */
export function addressInLink(text: string): string | null {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : null;
  return url && placeOf(url.pathname) ? url.pathname + url.search : null;
}
