import { Help, type Command, type Option } from 'commander';

/** The headings of `belay --help`, in its order. Each command names its own: `.helpGroup(helpGroups.follow)`. */
export const helpGroups = {
  setUp: 'Setting up:',
  start: 'Starting work:',
  follow: 'Following it:',
  finish: 'Reviewing and merging:',
  memory: 'Keeping what was learnt:',
  upkeep: 'Looking after Belay:',
} as const;

const order: string[] = Object.values(helpGroups);

export function groupItems<T extends Command | Option>(
  this: Help,
  unsorted: T[],
  visible: T[],
  groupOf: (item: T) => string,
): Map<string, T[]> {
  const groups = Help.prototype.groupItems.call(this, unsorted, visible, (item) => groupOf(item as T));
  return new Map([...groups].toSorted(([a], [b]) => order.indexOf(a) - order.indexOf(b))) as Map<string, T[]>;
}
