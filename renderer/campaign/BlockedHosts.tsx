import { ShieldBan } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CampaignState } from '#shared/ledger/state.ts';
import { api } from '../api/client.ts';
import { useProjectSetup } from '../state/setup.ts';
import { Button } from '../ui/Button.tsx';
import { Section } from '../ui/layout.tsx';
import { Alert } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';

export function BlockedHosts({ state: { blockedHosts, start } }: { state: CampaignState }): ReactNode {
  const { repo } = start;
  const { data: setup, mutate } = useProjectSetup(blockedHosts.length > 0 ? repo : null);
  const action = useAction();
  if (blockedHosts.length === 0) return null;
  return (
    <Section title="Blocked by the sandbox">
      <ul className="space-y-1.5">
        {blockedHosts.map((host) => (
          <li key={host} className="flex flex-wrap items-center gap-2">
            <ShieldBan aria-hidden size={14} className="shrink-0 text-warn" />
            <code className="flex-1 break-all">{host}</code>
            {setup?.hosts.includes(host) ? (
              <span className="text-xs text-soft">Allowed from the next turn on</span>
            ) : (
              <Button onClick={() => action.run(() => api.projects.allowHost({ repo, host }).then(() => mutate()))}>
                Allow this host for this project
              </Button>
            )}
          </li>
        ))}
      </ul>
      <Alert problem={action.problem} />
    </Section>
  );
}
