import type { Setting, SettingKey, SettingSource } from '../schemas/project-settings.ts';
import type { Settings } from '../schemas/settings.ts';

export const settingLabels: Record<SettingKey, string> = {
  setup: 'Setup',
  test: 'Tests',
  quick_test: 'Quick run',
  checks: 'Checks',
  test_files: 'Test files',
  hosts: 'Allowed hosts',
  read: 'Readable folders',
  hours: 'Hours',
  usd: 'Dollars',
  red_phase_threshold: 'Red failures',
  green_phase_threshold: 'Green failures',
  no_progress_minutes: 'Idle minutes',
};

export function isSettingKey(key: string): key is SettingKey {
  return Object.hasOwn(settingLabels, key);
}

const sourceWords: Record<SettingSource, string> = {
  'belay.toml': 'from belay.toml',
  repository: 'from your settings for the repository',
  detected: 'detected',
  default: 'the default',
};

/** Where the value that is in force comes from. It starts in lower case. */
export function describeSource({ own, source }: Setting): string {
  if (own === null) return sourceWords[source];
  return source === 'belay.toml' ? 'your own, which overrides belay.toml' : 'your own';
}

/** Where a change to the commands takes effect. */
export function placeOfCommands({ own_commands }: Settings): string {
  return own_commands ? 'your own settings for this project (config.toml overrides belay.toml)' : 'belay.toml';
}
