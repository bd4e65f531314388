import { useId, useState, type ReactNode } from 'react';
import type { ProjectSetup } from '#shared/api/projects.ts';
import type { Setting, SettingKey } from '#shared/schemas/project-settings.ts';
import { capitalize } from '#shared/text.ts';
import { describeSource, settingLabels } from '#shared/wording/settings.ts';
import { Button } from '../ui/Button.tsx';
import { Disclosure } from '../ui/Disclosure.tsx';
import { Section } from '../ui/layout.tsx';
import { Alert } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { isNumber, ownAfter, textOf } from './setting-text.ts';
import type { ProjectFormState } from './use-project-form.ts';

const commands: SettingKey[] = ['setup', 'test', 'quick_test', 'checks'];
const numbers: SettingKey[] = ['hours', 'usd', 'red_phase_threshold', 'green_phase_threshold', 'no_progress_minutes'];
const lists: SettingKey[] = ['hosts', 'read', 'test_files'];

const hints: Partial<Record<SettingKey, string>> = {
  setup: 'Installs what the tests need. It may reach your package registries.',
  test: 'A JUnit or TAP report written to $BELAY_REPORT lets Belay follow each test.',
  quick_test:
    'For a slow suite: judges each task, given its files in $BELAY_CHANGED. The whole suite runs at both ends.',
  checks: 'Lint, types and the like, one a line. They must pass with the tests.',
  test_files: 'Patterns, one a line.',
  hosts: 'One a line. The agent and the tests can reach these.',
  read: 'One a line. The sandbox can read these, and not write them.',
};

function SettingField({
  name,
  setting,
  form,
}: {
  name: SettingKey;
  setting: Setting;
  form: ProjectFormState;
}): ReactNode {
  const id = useId();
  const edit = form.edits[name];
  const own = ownAfter(name, setting, edit);
  const inherited = textOf(setting.inherited);
  const label = settingLabels[name];
  const input = {
    id,
    'aria-describedby': `${id}-source`,
    value: edit ?? (own === null ? inherited : textOf(own)),
    // An empty number is the inherited one, where an empty command is turned off.
    placeholder:
      (isNumber(name) && inherited) ||
      (name === 'checks' && own === null && setting.source === 'detected'
        ? 'Any that are found, and pass before the work'
        : 'None'),
    onChange: ({ target }: { target: { value: string } }) => form.edit(name, target.value),
  };
  const reset = (): void => {
    form.edit(name, null);
    // The button is about to go, and would take the focus with it.
    document.getElementById(id)?.focus();
  };
  return (
    <div className="min-w-0 space-y-1">
      <label htmlFor={id} className="block font-medium">
        {label}
      </label>
      {isNumber(name) ? (
        <input {...input} inputMode="decimal" className="control" />
      ) : (
        <textarea {...input} className="control block field-sizing-content resize-none font-mono text-xs leading-5" />
      )}
      <div className="flex flex-wrap justify-between gap-x-4 text-xs text-soft">
        {hints[name] && <p>{hints[name]}</p>}
        <p>
          <span id={`${id}-source`} className={own === null ? '' : 'text-ink'}>
            {capitalize(describeSource({ ...setting, own }))}
            {name in form.changes && ', not saved yet'}.
          </span>{' '}
          {own !== null && (
            <button
              type="button"
              aria-label={`Reset ${label}`}
              title={`Back to: ${inherited || 'none'}`}
              onClick={reset}
              className="text-ink underline underline-offset-2"
            >
              Reset
            </button>
          )}
        </p>
      </div>
    </div>
  );
}

export function ProjectForm({ setup, form }: { setup: ProjectSetup; form: ProjectFormState }): ReactNode {
  const action = useAction();
  const [hasHiddenEdits] = useState([...numbers, ...lists].some((name) => name in form.edits));
  const field = (name: SettingKey): ReactNode => (
    <SettingField key={name} name={name} setting={setup.sources[name]} form={form} />
  );
  return (
    <Section title="How the work is judged">
      <form
        className="card space-y-3 p-3.5"
        onSubmit={(event) => {
          event.preventDefault();
          action.run(form.save);
        }}
      >
        {commands.map(field)}
        <Disclosure
          summary={<span className="font-medium">Limits, and what the sandbox lets in</span>}
          startOpen={hasHiddenEdits}
        >
          <div className="grid grid-cols-[repeat(auto-fit,minmax(7rem,1fr))] gap-3">{numbers.map(field)}</div>
          {lists.map(field)}
        </Disclosure>
        {form.changed && (
          <>
            <Alert problem={action.problem} />
            <div className="flex gap-2">
              <Button type="submit" look="primary" busy={action.busy}>
                Save
              </Button>
              <Button onClick={() => form.revert()}>Revert</Button>
            </div>
          </>
        )}
      </form>
    </Section>
  );
}
