import { z } from 'zod';
import { projectFileSchema, projectGrantsSchema, type UserConfig } from './settings.ts';

// The settings that the panel's form shows, each under its own key, whichever table holds it in a file.

const { setup, test, quick_test, checks, test_files, limits, failcount } = projectFileSchema.shape;
const { hours, usd } = limits.unwrap().shape;
const { red_phase_threshold, green_phase_threshold, no_progress_minutes } = failcount.unwrap().shape;
const { hosts, read } = projectGrantsSchema.shape;

/** A key that is left out stays as it is. Null takes the user's own value away. */
export const settingChangesSchema = z.strictObject({
  setup: setup.nullable(),
  test: test.nullable(),
  quick_test: quick_test.nullable(),
  checks: checks.nullable(),
  test_files: test_files.nullable(),
  hosts: hosts.nullable(),
  read: read.nullable(),
  hours: hours.nullable(),
  usd: usd.nullable(),
  red_phase_threshold: red_phase_threshold.nullable(),
  green_phase_threshold: green_phase_threshold.nullable(),
  no_progress_minutes: no_progress_minutes.nullable(),
});
export type SettingChanges = z.infer<typeof settingChangesSchema>;
export type SettingKey = keyof SettingChanges;
export type SettingValue = string | number | string[] | null;
export const settingKeys = settingChangesSchema.keyof().options;

export type ProjectEntry = NonNullable<UserConfig['projects']>[string];

/** `repository`: the user's settings for the repository, which a project in one of its folders inherits. */
export type SettingSource = 'belay.toml' | 'repository' | 'detected' | 'default';

export interface Setting {
  /** The user's own value for this project, which overrides the other. */
  own: SettingValue;
  inherited: SettingValue;
  source: SettingSource;
}

const tables: Partial<Record<SettingKey, 'limits' | 'failcount'>> = {
  hours: 'limits',
  usd: 'limits',
  red_phase_threshold: 'failcount',
  green_phase_threshold: 'failcount',
  no_progress_minutes: 'failcount',
};

export function valueIn(entry: ProjectEntry, key: SettingKey): SettingValue {
  const table = tables[key];
  const holder: Record<string, unknown> | undefined = table ? entry[table] : entry;
  return (holder?.[key] ?? null) as SettingValue;
}

export function withChanges(entry: ProjectEntry, changes: SettingChanges): ProjectEntry {
  const set = (holder: object | undefined, key: string, value: unknown): object =>
    Object.fromEntries(Object.entries({ ...holder, [key]: value }).filter(([, it]) => it !== null && it !== undefined));
  return settingKeys
    .filter((key) => key in changes)
    .reduce((all: ProjectEntry, key) => {
      const table = tables[key];
      if (!table) return set(all, key, changes[key]);
      const values = set(all[table], key, changes[key]);
      return set(all, table, Object.keys(values).length > 0 ? values : null);
    }, entry);
}
