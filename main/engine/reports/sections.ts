/** A heading, or a table's head, and the entries under it. */
export interface Section {
  lead: string;
  entries: string[];
  /** Between entries. */
  joint?: string;
  /** Where there is no room for everything, the lowest rank is served first. */
  rank: number;
}

const bytesOf = (text: string): number => Buffer.byteLength(text) + 2;
const leftOutWords = (count: number): string => `_${count.toLocaleString('en')} more left out, for want of room._`;

/** The text of each section, in their order, and together within `bytes`. Only whole entries are left out, and that shows. */
export function fitSections(sections: Section[], bytes: number): string[] {
  let room = sections.reduce((left, { lead }) => left - bytesOf(lead) - bytesOf(leftOutWords(1e6)), bytes);
  const kept = new Map(sections.map((section) => [section, 0]));
  const fill = (section: Section, share: number): void => {
    const floor = room - share;
    for (const entry of section.entries.slice(kept.get(section))) {
      if (room - bytesOf(entry) < floor) return;
      room -= bytesOf(entry);
      kept.set(section, (kept.get(section) ?? 0) + 1);
    }
  };
  const ranked = sections.toSorted((a, b) => a.rank - b.rank);
  // Half of what is left at first, so that one long section cannot crowd out all the others.
  for (const section of ranked) fill(section, room / 2);
  for (const section of ranked) fill(section, room);
  return sections.map((section) => {
    const { lead, entries, joint = '\n' } = section;
    const count = kept.get(section) ?? 0;
    const text = [lead, ...entries.slice(0, count)].filter(Boolean).join(joint);
    return count < entries.length ? `${text}\n\n${leftOutWords(entries.length - count)}` : text.trimEnd();
  });
}
