import {
  BookOpen,
  FlaskConical,
  ListChecks,
  MessagesSquare,
  Search,
  Settings,
  Sunrise,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { CommandName } from '#shared/wording/commands.ts';
import { isActive, needsAttention } from '#shared/ledger/state.ts';
import { useConversations } from '../state/conversations.ts';
import { useWaiting } from '../memory/store.ts';
import { usePlace } from '../state/address.ts';
import { useCampaigns } from '../state/campaigns.ts';
import { keysOf, runCommand } from '../state/commands.ts';
import { useProject } from '../state/shell.ts';

function RailButton({
  name,
  label,
  icon: Icon,
  count = 0,
}: {
  name: CommandName;
  label: string;
  icon: LucideIcon;
  count?: number;
}): ReactNode {
  const current = usePlace() === name;
  return (
    <button
      type="button"
      aria-current={current && 'page'}
      aria-label={count > 0 ? `${label}, ${count} running or waiting for you` : label}
      title={`${label} (${keysOf(name)})`}
      onClick={() => runCommand(name)}
      className={`group flex w-full min-w-0 flex-col items-center gap-0.5 rounded-lg py-1 text-tiny font-medium ${current ? 'text-accent' : 'text-soft hover:text-ink'}`}
    >
      <span className={`relative rounded-lg px-[10px] py-1.5 ${current ? 'bg-accent/12' : 'group-hover:bg-hover'}`}>
        <Icon aria-hidden className="size-4.5" />
        {count > 0 && (
          <span className="absolute -top-1 -right-1 min-w-4 rounded-full bg-ink px-1 leading-4 text-page tabular-nums">
            {count}
          </span>
        )}
      </span>
      <span className="max-md:hidden">{label}</span>
    </button>
  );
}

export function Rail(): ReactNode {
  const repo = useProject()?.repo ?? null;
  const live = useCampaigns(({ campaigns }) => campaigns).filter(
    ({ status }) => isActive(status) || needsAttention(status),
  );
  // Like the campaigns, this is read only after the first screen.
  const waiting = useWaiting(useCampaigns(({ loaded }) => loaded) ? repo : null);
  const here = (mode: 'autodev' | 'autoresearch'): number =>
    live.filter((campaign) => campaign.repo === repo && campaign.mode === mode).length + waiting[mode];
  const talking = useConversations(repo)?.filter(({ busy }) => busy).length;
  return (
    <nav
      aria-label="Modes"
      className="flex shrink-0 bg-rail max-md:border-t md:w-19 md:flex-col md:gap-1 md:overflow-y-auto md:border-r md:px-1 md:py-2"
    >
      <RailButton name="morning" label="Morning" icon={Sunrise} count={live.length} />
      <hr className="mx-3 my-1 max-md:hidden" />
      <RailButton name="copilot" label="Copilot" icon={MessagesSquare} count={talking} />
      <RailButton name="autoresearch" label="Autoresearch" icon={FlaskConical} count={here('autoresearch')} />
      <RailButton name="autodev" label="Autodev" icon={ListChecks} count={here('autodev')} />
      <hr className="mx-3 my-1 max-md:hidden" />
      <RailButton name="knowledge" label="Knowledge" icon={BookOpen} count={waiting.knowledge} />
      <span className="flex-1 max-md:hidden" />
      <RailButton name="palette" label="Commands" icon={Search} />
      <RailButton name="settings" label="Settings" icon={Settings} />
    </nav>
  );
}
