import { useLayoutEffect, type ReactNode } from 'react';
import type { Project } from '#shared/api/projects.ts';
import type { Place } from '#shared/places.ts';
import { CopilotView } from '../copilot/CopilotView.tsx';
import { MorningView } from '../morning/MorningView.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { Loading, PaneBoundary } from '../ui/states.tsx';
import { Banners } from './Banners.tsx';
import { useCampaigns } from '../state/campaigns.ts';
import { Rail } from './Rail.tsx';
import { useDialog, usePlace, useRepo } from '../state/address.ts';
import { useProjectNames } from '../state/project-names.ts';
import { useProject, useShell } from '../state/shell.ts';
import { UnopenedProject } from './UnopenedProject.tsx';
import { Welcome } from './Welcome.tsx';

const AutodevView = onDemand(() => import('../autodev/AutodevView.tsx'));
const AutoresearchView = onDemand(() => import('../autoresearch/AutoresearchView.tsx'));
const NewResearch = onDemand(() => import('../autoresearch/NewResearch.tsx'));
const KnowledgeView = onDemand(() => import('../memory/KnowledgeView.tsx'));
const SetupView = onDemand(() => import('../setup/SetupView.tsx'));
const NewTrack = onDemand(() => import('../autodev/NewTrack.tsx'));
const Palette = onDemand(() => import('./Palette.tsx'));

function PlaceView({ place, project }: { place: Place; project: Project | undefined }): ReactNode {
  const loaded = useCampaigns((store) => store.loaded);
  const repo = useRepo();
  if (!loaded && (place === 'morning' || place === 'autodev' || place === 'autoresearch'))
    return <Loading text="Reading the campaigns…" />;
  if (place === 'morning') return <MorningView />;
  if (!project) return repo ? <UnopenedProject repo={repo} /> : <Welcome />;
  const View = {
    copilot: CopilotView,
    autoresearch: AutoresearchView,
    autodev: AutodevView,
    knowledge: KnowledgeView,
    settings: SetupView,
  }[place];
  return <View project={project} />;
}

/** The palette takes the place of a form's dialog, which comes back when the palette closes. */
function Dialogs({ project }: { project: Project | undefined }): ReactNode {
  const paletteIsOpen = useShell((shell) => shell.paletteIsOpen);
  const newTrack = useDialog('new-track');
  const newResearch = useDialog('new-research');
  if (paletteIsOpen) return <Palette onClose={() => useShell.setState({ paletteIsOpen: false })} />;
  if (project && newTrack.isOpen) return <NewTrack repo={project.repo} onClose={newTrack.close} />;
  return project && newResearch.isOpen && <NewResearch repo={project.repo} onClose={newResearch.close} />;
}

export function App(): ReactNode {
  const loaded = useShell((shell) => shell.loaded);
  const place = usePlace() ?? 'copilot';
  const project = useProject();
  const nameOf = useProjectNames();
  const title = project ? `${nameOf(project)} – Belay` : 'Belay';
  useLayoutEffect(() => {
    document.documentElement.dataset.place = place;
    document.title = title;
  }, [place, title]);
  if (!loaded) return null;
  return (
    <div className="flex h-dvh max-md:flex-col-reverse">
      <Rail />
      <main className="flex min-h-0 min-w-0 flex-1 flex-col">
        <Banners />
        <div className="flex min-h-0 flex-1 max-md:flex-col">
          <PaneBoundary key={`${place} ${project?.repo}`}>
            <PlaceView place={place} project={project} />
          </PaneBoundary>
        </div>
      </main>
      <Dialogs project={project} />
    </div>
  );
}
