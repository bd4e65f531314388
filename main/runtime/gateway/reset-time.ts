const minute = 60_000;
const unitMs: Record<string, number> = { ms: 1, s: 1000, m: minute, h: 60 * minute, d: 24 * 60 * minute };
const amount = String.raw`(\d+(?:\.\d+)?) ?(ms|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])`;
const lead = '(?:try again|retry|resets?|regain access)';

/** When a provider's error says that its limit lifts, in milliseconds since the epoch. */
export function resetTimeIn(message: string, now: number): number | undefined {
  const time = stamp(message) ?? dated(message) ?? delayFrom(message, now) ?? clockTime(message, now);
  return time !== undefined && time > now ? time : undefined;
}

function stamp(message: string): number | undefined {
  const epoch = /(?:resets?_?at"?: ?"?|limit reached\|)(\d{13}|\d{10})\b/i.exec(message)?.[1];
  if (epoch) return Number(epoch.padEnd(13, '0'));
  const iso = new RegExp(String.raw`${lead}.{0,14}?(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d))`, 'i').exec(message);
  return iso?.[1] ? Date.parse(iso[1]) : undefined;
}

/** As in "You will regain access on 2027-01-01 at 00:00 UTC". */
function dated(message: string): number | undefined {
  const pattern = String.raw`${lead} (?:on|at) (\d{4}-\d\d-\d\d)(?:(?: at)? (\d\d:\d\d(?::\d\d)?))?`;
  const [, day, time = '00:00'] = new RegExp(pattern, 'i').exec(message) ?? [];
  return day ? Date.parse(`${day}T${time}Z`) : undefined;
}

function delayFrom(message: string, now: number): number | undefined {
  const seconds = /(?:retry[-_]?(?:after|delay)|resets_in_seconds)"?: ?"?(\d+(?:\.\d+)?)/i.exec(message)?.[1];
  if (seconds) return now + Number(seconds) * 1000;
  const words = new RegExp(`${lead} (?:in|after) ((?:${amount},? ?)+)`, 'i').exec(message)?.[1];
  if (!words) return undefined;
  return [...words.toLowerCase().matchAll(new RegExp(amount, 'g'))].reduce(
    (time, [, count, unit = '']) => time + Number(count) * (unitMs[unit] ?? unitMs[unit.charAt(0)] ?? 0),
    now,
  );
}

/** Agents print the time in this machine's zone, with its seconds cut off. */
function clockTime(message: string, now: number): number | undefined {
  const pattern = String.raw`${lead}(?: at)? (?:(\w{3} \d\d?)\w\w, (\d{4}) )?(\d\d?)(?::(\d\d))? ?([ap])m\b`;
  const [, day, year, hours, minutes = '0', half] = new RegExp(pattern, 'i').exec(message) ?? [];
  if (!hours) return undefined;
  const date = day ? new Date(`${day}, ${year}`) : new Date(now);
  date.setHours((Number(hours) % 12) + (half?.toLowerCase() === 'p' ? 12 : 0), Number(minutes) + 1, 0, 0);
  // A time that has only just passed means that the clocks differ a little. It does not mean tomorrow.
  if (!day && date.getTime() < now - 15 * minute) date.setDate(date.getDate() + 1);
  return date.getTime();
}
