import {
  settingKeys,
  type Setting,
  type SettingChanges,
  type SettingKey,
  type SettingValue,
} from '#shared/schemas/project-settings.ts';

/** What has been typed into the form and not saved. Null stands for a press of Reset. */
export type Edits = Partial<Record<SettingKey, string | null>>;

const lists: SettingKey[] = ['checks', 'test_files', 'hosts', 'read'];
const commands: SettingKey[] = ['setup', 'test', 'quick_test'];

export const isNumber = (key: SettingKey): boolean => !lists.includes(key) && !commands.includes(key);

export function textOf(value: SettingValue | undefined): string {
  return Array.isArray(value) ? value.join('\n') : String(value ?? '');
}

export function sameValue(a: SettingValue | undefined, b: SettingValue | undefined): boolean {
  // A number that cannot be read is NaN, which JSON would take for null.
  return ((a ?? null) === null) === ((b ?? null) === null) && textOf(a) === textOf(b);
}

function parse(key: SettingKey, text: string): SettingValue {
  if (isNumber(key)) return text.trim() ? Number(text) : null;
  if (commands.includes(key)) return text.trim();
  return (key === 'hosts' ? text.toLowerCase() : text).split('\n').flatMap((line) => line.trim() || []);
}

/** The user's own value once the edit is saved. To type what would be inherited anyway is to have none. */
export function ownAfter(key: SettingKey, { own, inherited }: Setting, edit: string | null | undefined): SettingValue {
  if (edit === undefined) return own;
  const value = edit === null ? null : parse(key, edit);
  if (sameValue(value, own)) return own;
  return textOf(value) === textOf(inherited) ? null : value;
}

/** Only what differs is saved, so the rest goes on being detected, or read from belay.toml. */
export function changesOf(sources: Record<SettingKey, Setting>, edits: Edits): SettingChanges {
  return Object.fromEntries(
    settingKeys
      .map((key) => [key, ownAfter(key, sources[key], edits[key])] as const)
      .filter(([key, value]) => !sameValue(value, sources[key].own)),
  );
}
