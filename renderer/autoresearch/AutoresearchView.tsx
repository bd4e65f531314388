import { FlaskConical } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Project } from '#shared/api/projects.ts';
import { Sidebar } from '../shell/Sidebar.tsx';
import { goTo } from '../shell/store.ts';
import { Button } from '../ui/Button.tsx';
import { Empty } from '../ui/states.tsx';

export function AutoresearchView({ project }: { project: Project }): ReactNode {
  return (
    <>
      <Sidebar project={project} />
      <Empty
        icon={FlaskConical}
        title="Autoresearch is not in this version"
        text="It is the mode that improves a metric by experiment. To hand over a plan, use autodev."
      >
        <Button onClick={() => goTo('autodev')}>Go to autodev</Button>
      </Empty>
    </>
  );
}
