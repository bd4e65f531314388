import type { Base } from '#main/system/git/repository.ts';
import { loadSettings, type ProjectSettings } from '#main/system/settings/load.ts';
import {
  settingKeys,
  valueIn,
  type Setting,
  type SettingChanges,
  type SettingKey,
  type SettingSource,
} from '#shared/schemas/project-settings.ts';
import { commandsAt } from './commands.ts';

/** Each setting of the form: the user's own value, and what it would be without that. */
export async function settingSources(
  repo: string,
  { settings: { folder, detect_checks }, layers }: ProjectSettings,
  base: Base,
): Promise<Record<SettingKey, Setting>> {
  const noneOwn: SettingChanges = Object.fromEntries(settingKeys.map((key) => [key, null]));
  const plain = loadSettings(repo, folder, noneOwn);
  const { setup, test, checks } = await commandsAt(repo, plain, base);
  const { limits, failcount, quick_test, test_files } = plain.settings;
  const { hosts, read } = layers.above;
  const values = {
    setup: setup ?? '',
    test: test ?? '',
    checks,
    limits,
    failcount,
    quick_test,
    test_files,
    hosts,
    read,
  };
  const sourceOf = (key: SettingKey): SettingSource => {
    if (valueIn(layers.above, key) !== null) return 'repository';
    if (valueIn(layers.shared, key) !== null) return 'belay.toml';
    return key === 'setup' || key === 'test' || (key === 'checks' && detect_checks) ? 'detected' : 'default';
  };
  return Object.fromEntries(
    settingKeys.map((key) => [
      key,
      { own: valueIn(layers.own, key), inherited: valueIn(values, key), source: sourceOf(key) },
    ]),
  ) as Record<SettingKey, Setting>;
}
