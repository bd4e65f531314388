import { posix } from 'node:path';
import type { ResearchSpec } from '#shared/autoresearch/spec.ts';
import type { ProjectFile, Settings } from '#shared/schemas/settings.ts';

// The settings of a project that is one folder of its repository.

/** Without what describes the project at the top, which would be the wrong tests for any other. */
export function forAnyFolder(entry: ProjectFile): ProjectFile {
  const { failcount, limits, proof, lanes } = entry;
  return { failcount, limits, proof, ...(lanes && { lanes }) };
}

/** A pattern that was written for the project's folder, for paths that start at the top. */
export function patternFromTop(folder: string, pattern: string): string {
  const prefix = folder.replace(/[*?[\]{}()!+@]/g, '[$&]').replaceAll('[!]', '?');
  if (pattern.startsWith('!')) return `!${patternFromTop(folder, pattern.slice(1))}`;
  // The window saves patterns as it was shown them.
  return !folder || pattern.startsWith(`${prefix}/`) || posix.isAbsolute(pattern)
    ? pattern
    : posix.join(prefix, pattern);
}

export function settingsFromTop(folder: string, settings: Settings): Settings {
  return folder
    ? { ...settings, folder, test_files: settings.test_files.map((it) => patternFromTop(folder, it)) }
    : settings;
}

export function specFromTop(folder: string, spec: ResearchSpec): ResearchSpec {
  return { ...spec, editable: spec.editable.map((it) => patternFromTop(folder, it)) };
}

export function researchFromTop(folder: string, research: Record<string, ResearchSpec>): Record<string, ResearchSpec> {
  return Object.fromEntries(Object.entries(research).map(([name, spec]) => [name, specFromTop(folder, spec)]));
}
