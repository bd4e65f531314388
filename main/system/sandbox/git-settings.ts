import { quote } from 'shell-quote';

type Setting = [key: string, value: string];

/** Git settings as variables. A sandbox has no settings file of the user's, and cannot write the repository's. */
export function asVariables(settings: readonly Setting[]): Record<string, string> {
  if (settings.length === 0) return {};
  return Object.fromEntries([
    ['GIT_CONFIG_COUNT', String(settings.length)],
    ...settings.flatMap(([key, value], at) => [
      [`GIT_CONFIG_KEY_${at}`, key],
      [`GIT_CONFIG_VALUE_${at}`, value],
    ]),
  ]) as Record<string, string>;
}

export function isGitSetting(variable: string): boolean {
  return /^GIT_CONFIG_(COUNT|(KEY|VALUE)_\d+)$/.test(variable);
}

/** Lines of bash that add the git settings in `variables` after those that the shell already has. */
export function appendToVariables(variables: Record<string, string | undefined>): string[] {
  return Array.from({ length: Number(variables.GIT_CONFIG_COUNT ?? 0) }, (_, at) => {
    const words = ['KEY', 'VALUE'].map(
      (part) => `"GIT_CONFIG_${part}_\${GIT_CONFIG_COUNT:-0}"=${quote([variables[`GIT_CONFIG_${part}_${at}`] ?? ''])}`,
    );
    return `export ${words.join(' ')} GIT_CONFIG_COUNT=$((GIT_CONFIG_COUNT + 1))`;
  });
}

export function lfsSettings(program: string | null, store: string): Setting[] {
  if (!program) return [];
  return [
    ['filter.lfs.process', quote([program, 'filter-process'])],
    ['filter.lfs.required', 'true'],
    ['lfs.storage', store],
    // A file that the user has not downloaded stays a pointer, as it is in their checkout.
    ['lfs.skipdownloaderrors', 'true'],
    ['lfs.transfer.maxretries', '1'],
  ];
}

/** Lets the `git submodule update --init` in a build script succeed, with nothing to do. */
export function submoduleSettings(names: readonly string[]): Setting[] {
  return names.flatMap((name): Setting[] => [
    [`submodule.${name}.url`, 'filled-by-belay'],
    [`submodule.${name}.update`, 'none'],
  ]);
}
