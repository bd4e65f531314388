import type { ReactNode } from 'react';
import type { Project } from '#shared/api/projects.ts';
import { listSome } from '#shared/text.ts';
import { api, useApiEvent } from '../api/client.ts';
import { useTracks } from '../state/tracks.ts';
import { runCommand } from '../state/commands.ts';
import { adoptProject, forgetProject, leaveSettings, reportFailure, setTheme, useShell } from '../state/shell.ts';
import { Button } from '../ui/Button.tsx';
import { Page, PaneHeader, Section } from '../ui/layout.tsx';
import { Segments } from '../ui/Segments.tsx';
import { Alert } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { AgentSection } from './AgentSection.tsx';
import { CommandOffer } from './CommandOffer.tsx';
import { DiskUse } from './DiskUse.tsx';
import { NightSection } from './NightSection.tsx';
import { ProjectForm } from './ProjectForm.tsx';
import { Rehearsal } from './Rehearsal.tsx';
import { refreshSetup, useProjectSetup } from '../state/setup.ts';
import { useNightForm } from './use-night-form.ts';
import { useProjectForm } from './use-project-form.ts';

export default function SetupView({ project }: { project: Project }): ReactNode {
  const { repo, name, confirmed } = project;
  const { data: setup, error, mutate } = useProjectSetup(repo);
  const { data: tracks } = useTracks(repo);
  const theme = useShell((shell) => shell.theme);
  const form = useProjectForm(project);
  const night = useNightForm();
  useApiEvent('settings', (event) => reportFailure(refreshSetup(event.repo)));
  const finishing = useAction();
  const finish = async (): Promise<void> => {
    await form.save();
    await night.save();
    adoptProject(await api.projects.confirm({ repo }));
    leaveSettings(repo);
  };
  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col max-md:overflow-y-auto">
      <PaneHeader
        title={confirmed ? `Settings for ${name}` : `Set up ${name}`}
        detail={<code className="truncate">{repo}</code>}
      >
        <Button look={confirmed ? 'plain' : 'primary'} busy={finishing.busy} onClick={() => finishing.run(finish)}>
          Done
        </Button>
      </PaneHeader>
      {finishing.problem && (
        <div className="border-b px-5 py-2">
          <Alert problem={finishing.problem} />
        </div>
      )}
      <Page>
        {!confirmed && (
          <p className="text-soft">
            This is what Belay found. Change whatever is wrong, then rehearse. Nothing here is written to your
            repository.
          </p>
        )}
        <Alert problem={error}>
          <Button onClick={() => void mutate()}>Try again</Button>
        </Alert>
        <AgentSection project={project} />
        {setup && <ProjectForm setup={setup} form={form} />}
        {setup && !project.demo && (
          <CommandOffer key={repo} repo={repo} needed={setup.lacksTestCommand} onApproved={form.revert} />
        )}
        {tracks && (
          <Section title="Tracks">
            <div className="card flex items-center justify-between gap-3 max-md:flex-wrap p-3.5">
              <p className="min-w-0">
                {listSome(
                  tracks.map((track) => track.name),
                  8,
                ) || 'None found. The agent can draft one from a sentence.'}
              </p>
              <Button onClick={() => runCommand('newTrack')}>New track</Button>
            </div>
          </Section>
        )}
        <NightSection />
        <Rehearsal repo={repo} setup={setup} changes={form.changes} />
        {confirmed && <DiskUse repo={repo} />}
        <Section title="This window">
          <div className="flex flex-wrap justify-between gap-2">
            <Segments
              label="Theme"
              value={theme}
              options={{ system: 'System', light: 'Light', dark: 'Dark' }}
              onChange={(next) => reportFailure(setTheme(next))}
            />
            <Button look="quiet" onClick={() => reportFailure(forgetProject(repo))}>
              Remove from recent projects
            </Button>
          </div>
        </Section>
      </Page>
    </div>
  );
}
