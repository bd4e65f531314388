import { ChevronsUpDown, FolderGit2, List } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Project } from '#shared/api/projects.ts';
import { useProjectNames } from '../state/project-names.ts';
import { Button } from '../ui/Button.tsx';
import { Chip } from '../ui/marks.tsx';
import { onDemand } from '../ui/on-demand.tsx';

const ProjectMenu = onDemand(() => import('./ProjectMenu.tsx'));

/** A mode's list, under the project switcher. */
export function Sidebar({ project, children }: { project: Project; children?: ReactNode }): ReactNode {
  const [anchor, setAnchor] = useState<HTMLElement | null>(null);
  // Where there is no room beside the pane, the list is folded away above it.
  const [unfolded, setUnfolded] = useState(false);
  const name = useProjectNames()(project);
  return (
    <aside aria-label="Project" className="flex shrink-0 flex-col bg-side md:w-56 md:border-r xl:w-64">
      <div className="flex shrink-0 items-center border-b max-md:pr-2">
        <button
          type="button"
          aria-haspopup="menu"
          aria-label={`Switch project: ${name}`}
          title={project.repo}
          onClick={({ currentTarget }) => setAnchor(currentTarget)}
          className="flex h-9 min-w-0 flex-1 items-center gap-2 px-4 md:h-[calc(3rem-1px)] font-semibold hover:bg-hover"
        >
          <FolderGit2 aria-hidden size={15} className="shrink-0 text-soft" />
          <span className="truncate">{name}</span>
          {project.demo && <Chip className="font-normal text-soft">Demo</Chip>}
          <ChevronsUpDown aria-hidden size={14} className="ml-auto shrink-0 text-soft" />
        </button>
        <Button
          look="quiet"
          icon={List}
          aria-label="Show the list"
          aria-expanded={unfolded}
          onClick={() => setUnfolded(!unfolded)}
          className="md:hidden"
        />
      </div>
      {anchor && <ProjectMenu anchor={anchor} onClose={() => setAnchor(null)} />}
      <div
        onClick={() => setUnfolded(false)}
        className={`min-h-0 overflow-y-auto pb-2 max-md:max-h-[50dvh] max-md:border-b md:flex-1 ${unfolded ? '' : 'max-md:hidden'}`}
      >
        {children}
      </div>
    </aside>
  );
}
