import { Menu } from '@base-ui/react/menu';
import { FolderOpen, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { runCommand } from '../state/commands.ts';
import { useProjectNames } from '../state/project-names.ts';
import { openProject, reportFailure, useShell } from '../state/shell.ts';

export default function ProjectMenu({ anchor, onClose }: { anchor: HTMLElement; onClose: () => void }): ReactNode {
  const projects = useShell((shell) => shell.projects);
  const nameOf = useProjectNames();
  return (
    <Menu.Root open onOpenChange={(open) => open || onClose()}>
      <Menu.Portal>
        <Menu.Positioner anchor={anchor} align="start" alignOffset={8} sideOffset={-4} className="z-50">
          <Menu.Popup
            aria-label="Recent projects"
            finalFocus={() => anchor}
            className="popup max-h-[80vh] w-80 overflow-y-auto p-1"
          >
            {projects.map(({ repo, path, name, missing }) => (
              <Menu.Item key={repo} className="menu-item" onClick={() => reportFailure(openProject(path))}>
                <span className="min-w-0">
                  <span className="block truncate font-medium">
                    {nameOf({ repo, name })}
                    {missing && ' (missing)'}
                  </span>
                  <code className="block truncate text-soft">{path}</code>
                </span>
              </Menu.Item>
            ))}
            <Menu.Separator className="my-1 border-t" />
            <Menu.Item className="menu-item" onClick={() => runCommand('open')}>
              <FolderOpen aria-hidden size={14} /> Open a repository…
            </Menu.Item>
            <Menu.Item className="menu-item" onClick={() => runCommand('demo')}>
              <Play aria-hidden size={14} /> Try the demo
            </Menu.Item>
          </Menu.Popup>
        </Menu.Positioner>
      </Menu.Portal>
    </Menu.Root>
  );
}
