/** The first part of each of the panel's addresses. */
export const places = ['morning', 'copilot', 'autoresearch', 'autodev', 'knowledge', 'settings'] as const;
export type Place = (typeof places)[number];

export function placeOf(pathname: string): Place | undefined {
  return places.find((place) => place === pathname.split('/')[1]);
}
