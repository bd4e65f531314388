import { useState, type ReactNode } from 'react';
import type { RehearsalLine } from '#shared/api/projects.ts';
import { api, useApiEvent } from '../api/client.ts';
import { Button } from '../ui/Button.tsx';
import { Section } from '../ui/layout.tsx';
import { ToneMark } from '../ui/marks.tsx';
import { Alert, Sentence } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { StatusCard } from './StatusCard.tsx';

const tones = { running: 'working', ok: 'good', warning: 'warning', failed: 'bad' } as const;

export function Rehearsal({ repo }: { repo: string }): ReactNode {
  const [lines, setLines] = useState<RehearsalLine[]>([]);
  const action = useAction();
  useApiEvent('rehearsal', (event) => {
    if (event.repo === repo)
      setLines((before) => [...before.filter(({ name }) => name !== event.line.name), event.line]);
  });
  const rehearse = async (): Promise<void> => {
    setLines([]);
    try {
      setLines(await api.projects.rehearse({ repo }));
    } finally {
      setLines((all) => all.filter(({ state }) => state !== 'running'));
    }
  };
  const failed = action.problem !== null || lines.some(({ state }) => state === 'failed');
  const verdict = action.busy
    ? 'Rehearsing…'
    : lines.length === 0
      ? 'Not rehearsed yet'
      : failed
        ? 'Not ready yet'
        : 'Ready for a night’s work';
  return (
    <Section title="Rehearsal">
      <StatusCard
        status={verdict}
        hint="Tries the walls, your commands and one short turn of the model, in the real sandbox."
        action={
          <Button
            look={lines.length === 0 ? 'primary' : 'plain'}
            busy={action.busy}
            onClick={() => action.run(rehearse)}
          >
            Rehearse
          </Button>
        }
      >
        {lines.map(({ name, title, state, detail }) => (
          <li key={name} className="flex gap-2">
            <ToneMark tone={tones[state]} />
            <div className="min-w-0">
              {title}
              <p className="text-xs wrap-anywhere whitespace-pre-wrap text-soft">
                <Sentence text={detail} />
              </p>
            </div>
          </li>
        ))}
      </StatusCard>
      <Alert problem={action.problem} />
    </Section>
  );
}
