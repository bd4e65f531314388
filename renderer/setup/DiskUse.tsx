import { useState, type ReactNode } from 'react';
import useSWR from 'swr';
import type { DiskUse as Use } from '#shared/api/workspaces.ts';
import { formatBytes, plural } from '#shared/text.ts';
import { describeUse } from '#shared/wording/campaign.ts';
import { api } from '../api/client.ts';
import { Button } from '../ui/Button.tsx';
import { Section } from '../ui/layout.tsx';
import { Alert } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { StatusCard } from './StatusCard.tsx';

export function DiskUse({ repo }: { repo: string }): ReactNode {
  // Measuring walks every file, which is too much for each return to the window.
  const { data, error, mutate } = useSWR<Use, Error>(['disk', repo], () => api.workspaces.usage({ repo }), {
    revalidateOnFocus: false,
  });
  const [freed, setFreed] = useState<number | null>(null);
  const action = useAction();
  const clean = async (): Promise<void> => {
    setFreed((await api.workspaces.clean({ repo })).free_bytes);
    await mutate();
  };
  const use = data ? summary(data) : error ? 'Not measured' : 'Measuring…';
  return (
    <Section title="Disk use">
      <StatusCard
        status={freed === null ? use : `Freed ${formatBytes(freed)}. ${use}`}
        hint="Clean-up never touches unmerged work. The next campaign installs its dependencies afresh."
        action={
          <Button disabled={!data?.free_bytes} busy={action.busy} onClick={() => action.run(clean)}>
            {data?.free_bytes ? `Free ${formatBytes(data.free_bytes)}` : 'Nothing to free'}
          </Button>
        }
      >
        {data?.workspaces.map((workspace) => (
          <li key={workspace.path} className="flex gap-3">
            <code title={workspace.path}>{workspace.path.split(/[\\/]/).at(-1)}</code>
            <span className="min-w-0 flex-1 wrap-anywhere text-soft">{describeUse(workspace)}</span>
            <span className="tabular-nums">{formatBytes(workspace.bytes)}</span>
          </li>
        ))}
      </StatusCard>
      <Alert problem={action.problem ?? error}>
        <Button onClick={() => action.run(mutate)}>Measure again</Button>
      </Alert>
    </Section>
  );
}

function summary({ workspaces, bytes }: Use): string {
  return workspaces.length > 0 ? `${formatBytes(bytes)} in ${plural(workspaces.length, 'workspace')}` : 'No workspaces';
}
