const manifest =
  /(^|\/)(package\.json|pnpm-workspace\.yaml|pyproject\.toml|setup\.(py|cfg)|requirements[^/]*\.txt|Cargo\.toml|go\.(mod|sum)|Gemfile|[^/]*(\.lock|-lock\.(json|yaml)))$/;

/** Whether a change to this file may change what setup installs. */
export const isManifest = (path: string): boolean => manifest.test(path);
