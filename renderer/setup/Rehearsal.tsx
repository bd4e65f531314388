import type { ReactNode } from 'react';
import type { LastRehearsal, ProjectSetup } from '#shared/api/projects.ts';
import { settingKeys, type SettingChanges } from '#shared/schemas/project-settings.ts';
import { api, useApiEvent } from '../api/client.ts';
import { useLastRehearsal } from '../state/setup.ts';
import { Button } from '../ui/Button.tsx';
import { formatWhen } from '../ui/format-when.ts';
import { Section } from '../ui/layout.tsx';
import { ToneMark } from '../ui/marks.tsx';
import { RemedyButton } from '../ui/RemedyButton.tsx';
import { Alert, Sentence } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { sameValue } from './setting-text.ts';
import { StatusCard } from './StatusCard.tsx';

const tones = { running: 'working', ok: 'good', warning: 'warning', failed: 'bad' } as const;

interface Props {
  repo: string;
  setup: ProjectSetup | undefined;
  /** What the form shows and has not saved. */
  changes: SettingChanges;
}

function isOfWhatIsShown({ tried, outdated }: LastRehearsal, { setup, changes }: Props): boolean {
  return (
    !outdated &&
    setup !== undefined &&
    settingKeys.every((key) => sameValue(tried[key], key in changes ? changes[key] : setup.sources[key].own))
  );
}

export function Rehearsal(props: Props): ReactNode {
  const { repo, changes } = props;
  const { data: last, error, mutate } = useLastRehearsal(repo);
  const action = useAction();
  const refresh = (event: { repo: string }): void => void (event.repo === repo && mutate());
  useApiEvent('rehearsal', refresh);
  useApiEvent('rehearsed', refresh);
  const running = action.busy || !!last?.running;
  const holds = !!last && !error && !running && !action.problem && isOfWhatIsShown(last, props);
  const lines = last && (holds || last.running) ? last.lines : [];
  const verdict = (): string => {
    if (running) return 'Rehearsing…';
    if (action.problem || (holds && lines.some(({ state }) => state === 'failed'))) return 'Not ready yet';
    if (holds) return 'Ready for a night’s work';
    return last ? 'Changed since the last rehearsal' : 'Not rehearsed yet';
  };
  const rehearse = (): Promise<unknown> => api.projects.rehearse({ repo, changes }).then(() => mutate());
  return (
    <Section title="Rehearsal">
      <StatusCard
        status={verdict()}
        hint={
          holds
            ? `Rehearsed ${formatWhen(last.at)}, with the settings that are shown here.`
            : 'Tries the walls, the commands that are shown here and one short turn of the model, in the real sandbox.'
        }
        action={
          <Button look={holds ? 'plain' : 'primary'} busy={running} onClick={() => action.run(rehearse)}>
            Rehearse
          </Button>
        }
      >
        {lines.map(({ name, title, state, detail, button }) => (
          <li key={name} className="flex gap-2">
            <ToneMark tone={tones[state]} />
            <div className="min-w-0 flex-1">
              {title}
              <p className="text-xs wrap-anywhere whitespace-pre-wrap text-soft">
                <Sentence text={detail} />
              </p>
            </div>
            <RemedyButton remedy={button} />
          </li>
        ))}
      </StatusCard>
      <Alert problem={action.problem} />
    </Section>
  );
}
