import { FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { setDetails } from '../state/address.ts';
import { runCommand } from '../state/commands.ts';
import { loadProject, reportFailure } from '../state/shell.ts';
import { Button } from '../ui/Button.tsx';
import { Empty } from '../ui/states.tsx';

/** Anyone can write a link, so a folder that one names is not read until the user says so. */
export function UnopenedProject({ repo }: { repo: string }): ReactNode {
  const open = async (): Promise<void> => setDetails({ repo: (await loadProject(repo)).repo });
  return (
    <Empty icon={FolderOpen} title="This project is not open" text={`\`${repo}\` is not among your recent projects.`}>
      <Button look="primary" onClick={() => reportFailure(open())}>
        Open it
      </Button>
      <Button onClick={() => runCommand('open')}>Open another</Button>
    </Empty>
  );
}
