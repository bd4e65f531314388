import { ChevronsUpDown, FolderGit2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Project } from '#shared/api/projects.ts';
import { useProjectNames } from '../state/project-names.ts';
import { Chip } from '../ui/marks.tsx';
import { onDemand } from '../ui/on-demand.tsx';

const ProjectMenu = onDemand(() => import('./ProjectMenu.tsx'));

/** A mode's list, under the project switcher. */
export function Sidebar({ project, children }: { project: Project; children?: ReactNode }): ReactNode {
  const [anchor, setAnchor] = useState<HTMLElement | null>(null);
  const name = useProjectNames()(project);
  return (
    <aside aria-label="Project" className="flex w-56 shrink-0 flex-col border-r bg-side xl:w-64">
      <button
        type="button"
        aria-haspopup="menu"
        aria-label={`Switch project: ${name}`}
        title={project.repo}
        onClick={({ currentTarget }) => setAnchor(currentTarget)}
        className="flex h-12 shrink-0 items-center gap-2 border-b px-4 font-semibold hover:bg-hover"
      >
        <FolderGit2 aria-hidden size={15} className="shrink-0 text-soft" />
        <span className="truncate">{name}</span>
        {project.demo && <Chip className="font-normal text-soft">Demo</Chip>}
        <ChevronsUpDown aria-hidden size={14} className="ml-auto shrink-0 text-soft" />
      </button>
      {anchor && <ProjectMenu anchor={anchor} onClose={() => setAnchor(null)} />}
      <div className="min-h-0 flex-1 overflow-y-auto pb-2">{children}</div>
    </aside>
  );
}
