import { useLayoutEffect, type ReactNode } from 'react';
import type { Project } from '#shared/api/projects.ts';
import { CopilotView } from '../copilot/CopilotView.tsx';
import { MorningView } from '../morning/MorningView.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { Loading, PaneBoundary } from '../ui/states.tsx';
import { Banners } from './Banners.tsx';
import { useCampaigns } from '../state/campaigns.ts';
import { Rail } from './Rail.tsx';
import { useProject, useShell, type Place } from '../state/shell.ts';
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
  if (!loaded && (place === 'morning' || place === 'autodev' || place === 'autoresearch'))
    return <Loading text="Reading the campaigns…" />;
  if (place === 'morning') return <MorningView />;
  if (!project) return <Welcome />;
  const View = {
    copilot: CopilotView,
    autoresearch: AutoresearchView,
    autodev: AutodevView,
    knowledge: KnowledgeView,
    settings: SetupView,
  }[place];
  return <View project={project} />;
}

export function App(): ReactNode {
  const { loaded, place, dialog } = useShell();
  const project = useProject();
  useLayoutEffect(() => {
    document.documentElement.dataset.place = place;
    document.title = project ? `${project.name} – Belay` : 'Belay';
  }, [place, project]);
  if (!loaded) return null;
  const close = (): void => useShell.setState({ dialog: null });
  return (
    <div className="flex h-screen">
      <Rail />
      <main className="flex min-w-0 flex-1 flex-col">
        <Banners />
        <div className="flex min-h-0 flex-1">
          <PaneBoundary key={`${place} ${project?.repo}`}>
            <PlaceView place={place} project={project} />
          </PaneBoundary>
        </div>
      </main>
      {dialog === 'palette' && <Palette onClose={close} />}
      {dialog === 'newTrack' && project && <NewTrack repo={project.repo} onClose={close} />}
      {dialog === 'newResearch' && project && <NewResearch repo={project.repo} onClose={close} />}
    </div>
  );
}
