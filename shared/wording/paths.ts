const partsOf = (path: string): string[] => path.split(/[\\/]/).filter(Boolean);

/** The folder's name, with as many of its parents as it takes to tell it from the others. */
export function shortestName(path: string, others: string[]): string {
  const parts = partsOf(path);
  const rivals = others.filter((other) => other !== path).map(partsOf);
  const tail = (of: string[], length: number): string => of.slice(-length).join('/');
  let length = 1;
  while (length < parts.length && rivals.some((rival) => tail(rival, length) === tail(parts, length))) length++;
  return tail(parts, length);
}
