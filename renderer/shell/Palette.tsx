import { Command } from 'cmdk';
import type { ReactNode } from 'react';
import { themeSchema } from '#shared/api/desktop.ts';
import { commands, type CommandName } from '#shared/wording/commands.ts';
import { statusWords } from '#shared/wording/campaign.ts';
import { selectTrack, useTracks } from '../state/tracks.ts';
import { Overlay } from '../ui/Modal.tsx';
import { useCampaigns, withoutOldRefusals } from '../state/campaigns.ts';
import { keysOf, runCommand, showCampaign } from '../state/commands.ts';
import { openProject, reportFailure, setTheme, useShell } from '../state/shell.ts';

interface Choice {
  key: string;
  label: string;
  detail?: string;
  run: () => void;
}

const mostCampaigns = 50;

export default function Palette({ onClose }: { onClose: () => void }): ReactNode {
  const { projects, repo } = useShell();
  const campaigns = withoutOldRefusals(useCampaigns((list) => list.campaigns)).slice(0, mostCampaigns);
  const { data: tracks = [] } = useTracks(repo);
  const names = (Object.keys(commands) as CommandName[]).filter((name) => name !== 'palette');
  const groups: Record<string, Choice[]> = {
    Commands: names.map((name) => ({
      key: name,
      label: commands[name].label,
      detail: keysOf(name),
      run: () => runCommand(name),
    })),
    Tracks: tracks.map(({ name, path }) => ({ key: path, label: name, run: () => selectTrack(repo ?? '', path) })),
    Campaigns: campaigns.map(({ id, name, status, repo: own }) => ({
      key: id,
      label: name,
      detail: statusWords[status],
      run: () => reportFailure(showCampaign(own, id)),
    })),
    Projects: projects.map(({ path, name }) => ({
      key: path,
      label: name,
      run: () => reportFailure(openProject(path)),
    })),
    Appearance: themeSchema.options.map((theme) => ({
      key: theme,
      label: `Use the ${theme} theme`,
      run: () => reportFailure(setTheme(theme)),
    })),
  };
  const matches = (_: string, search: string, keywords: string[] = []): number =>
    Number(
      search
        .toLowerCase()
        .split(/\s+/)
        .every((word) => keywords.join(' ').toLowerCase().includes(word)),
    );
  return (
    <Overlay label="Command palette" onClose={onClose}>
      <Command label="Search commands, tracks and campaigns" filter={matches} loop className="flex min-h-0 flex-col">
        <Command.Input
          autoFocus
          placeholder="Search commands, tracks and campaigns…"
          className="border-b px-4 py-3 text-sm outline-none placeholder:text-soft"
        />
        <Command.List className="max-h-96 overflow-y-auto p-1.5">
          <Command.Empty className="p-4 text-center text-soft">
            Nothing matches. Try a track’s or a project’s name.
          </Command.Empty>
          {Object.entries(groups)
            .filter(([, choices]) => choices.length > 0)
            .map(([heading, choices]) => (
              <Command.Group key={heading} heading={<span className="heading block px-2 py-1.5">{heading}</span>}>
                {choices.map(({ key, label, detail = '', run }) => (
                  <Command.Item
                    key={key}
                    value={`${heading} ${key}`}
                    keywords={[label, detail]}
                    className="menu-item"
                    onSelect={() => {
                      onClose();
                      run();
                    }}
                  >
                    <span className="flex-1 truncate">{label}</span>
                    <span className="text-xs text-soft">{detail}</span>
                  </Command.Item>
                ))}
              </Command.Group>
            ))}
        </Command.List>
      </Command>
    </Overlay>
  );
}
