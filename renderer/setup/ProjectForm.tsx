import { useState, type ReactNode } from 'react';
import type { ProjectSetup } from '#shared/api/projects.ts';
import { Button } from '../ui/Button.tsx';
import { Disclosure } from '../ui/Disclosure.tsx';
import { Field, Section } from '../ui/layout.tsx';
import { Alert } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import type { ProjectValues } from '../state/setup.ts';

function asText({
  commands,
  settings: { limits, failcount, test_files, quick_test },
  hosts,
  read,
}: ProjectSetup): Record<keyof typeof fields, string> {
  return {
    setup: commands.setup ?? '',
    test: commands.test ?? '',
    quick_test: quick_test ?? '',
    checks: commands.checks.join('\n'),
    test_files: test_files.join('\n'),
    hosts: hosts.join('\n'),
    read: read.join('\n'),
    hours: String(limits.hours),
    usd: String(limits.usd ?? ''),
    red: String(failcount.red_phase_threshold),
    green: String(failcount.green_phase_threshold),
    minutes: String(failcount.no_progress_minutes),
  };
}

const fields = {
  setup: ['Setup', 'Installs what the tests need. It may reach your package registries.'],
  test: ['Tests', 'A JUnit or TAP report written to $BELAY_REPORT lets Belay follow each test.'],
  quick_test: [
    'Quick run',
    'For a slow suite: judges each task, given its files in $BELAY_CHANGED. The whole suite runs at both ends.',
  ],
  checks: ['Checks', 'Lint, types and the like, one a line. They must pass with the tests.'],
  test_files: ['Test files', 'Patterns, one a line.'],
  hosts: ['Allowed hosts', 'One a line. The agent and the tests can reach these.'],
  read: ['Readable folders', 'One a line. The sandbox can read these, and not write them.'],
  hours: ['Hours'],
  usd: ['Dollars'],
  red: ['Red failures'],
  green: ['Green failures'],
  minutes: ['Idle minutes'],
} as const;

type Name = keyof typeof fields;

/** Only what the user changed is saved, so the rest goes on being detected, or read from belay.toml. */
function valuesOf(
  text: Record<Name, string>,
  changed: (name: Name) => boolean,
  { settings }: ProjectSetup,
): ProjectValues {
  const lines = (name: Name): string[] => text[name].split('\n').filter((line) => line.trim());
  const number = (name: Name): number | undefined => (text[name] ? Number(text[name]) : undefined);
  const limits = { ...settings.limits, hours: number('hours'), usd: number('usd') };
  const failcount = {
    red_phase_threshold: number('red'),
    green_phase_threshold: number('green'),
    no_progress_minutes: number('minutes'),
  };
  return {
    ...Object.fromEntries((['setup', 'test', 'quick_test'] as const).filter(changed).map((name) => [name, text[name]])),
    ...Object.fromEntries(
      (['checks', 'test_files', 'hosts', 'read'] as const).filter(changed).map((name) => [name, lines(name)]),
    ),
    ...((['hours', 'usd'] as const).some(changed) && { limits }),
    ...((['red', 'green', 'minutes'] as const).some(changed) && { failcount }),
  };
}

export function ProjectForm({
  setup,
  onSave,
}: {
  setup: ProjectSetup;
  onSave: (values: ProjectValues) => Promise<unknown>;
}): ReactNode {
  const saved = asText(setup);
  const [edits, setEdits] = useState<Partial<typeof saved>>({});
  const action = useAction();
  const text = { ...saved, ...edits };
  const changed = (name: Name): boolean => text[name] !== saved[name];
  const field = (name: Name): ReactNode => {
    const [label, hint] = fields[name];
    const common = {
      value: text[name],
      placeholder: 'None',
      onChange: ({ target }: { target: { value: string } }) => setEdits({ ...edits, [name]: target.value }),
    };
    return (
      <Field key={name} label={label} hint={hint}>
        {hint ? (
          <textarea {...common} className="control field-sizing-content resize-none font-mono text-xs leading-5" />
        ) : (
          <input {...common} type="number" min={0} step="any" className="control" />
        )}
      </Field>
    );
  };
  return (
    <Section title="How the work is judged">
      <div className="card space-y-3 p-3.5">
        {(['setup', 'test', 'quick_test', 'checks'] as const).map(field)}
        <Disclosure summary={<span className="font-medium">Limits, and what the sandbox lets in</span>}>
          <div className="flex gap-3">{(['hours', 'usd', 'red', 'green', 'minutes'] as const).map(field)}</div>
          {(['hosts', 'read', 'test_files'] as const).map(field)}
        </Disclosure>
        <Alert problem={action.problem} />
        {(Object.keys(fields) as Name[]).some(changed) && (
          <div className="flex gap-2">
            <Button
              look="primary"
              busy={action.busy}
              onClick={() => action.run(() => onSave(valuesOf(text, changed, setup)).then(() => setEdits({})))}
            >
              Save
            </Button>
            <Button onClick={() => setEdits({})}>Revert</Button>
          </div>
        )}
      </div>
    </Section>
  );
}
