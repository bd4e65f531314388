import type { Project } from '#shared/api/projects.ts';
import type { SettingChanges, SettingKey } from '#shared/schemas/project-settings.ts';
import { readDraft, useDraft } from '../state/drafts.ts';
import { saveProjectSetup, useProjectSetup } from '../state/setup.ts';
import { changesOf, type Edits } from './setting-text.ts';

export interface ProjectFormState {
  edits: Edits;
  changes: SettingChanges;
  changed: boolean;
  edit: (key: SettingKey, text: string | null) => void;
  /** Drops what was typed into these fields, or into all. */
  revert: (keys?: string[]) => void;
  save: () => Promise<void>;
}

/** The form's unsaved state, which Save, Done and Rehearse share. */
export function useProjectForm({ repo, path }: Project): ProjectFormState {
  const { data: setup } = useProjectSetup(repo);
  const name = `settings ${path}`;
  const { value: edits, set } = useDraft<Edits>(name, {});
  const changes = setup ? changesOf(setup.sources, edits) : {};
  const changed = Object.keys(changes).length > 0;
  const keepOnly = (keep: (key: SettingKey, text: string | null) => boolean): void =>
    set(
      Object.fromEntries(
        Object.entries(readDraft<Edits>(name) ?? {}).filter(([key, text]) => keep(key as SettingKey, text)),
      ),
    );
  return {
    edits,
    changes,
    changed,
    edit: (key, text) => set({ ...edits, [key]: text }),
    revert: (keys) => keepOnly((key) => keys !== undefined && !keys.includes(key)),
    async save() {
      if (changed) await saveProjectSetup(repo, changes);
      // What was typed while the save was under way is still to be saved.
      if (setup) keepOnly((key, text) => text !== edits[key]);
    },
  };
}
