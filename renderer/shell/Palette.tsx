import { Command } from 'cmdk';
import { useState, type ReactNode } from 'react';
import { themeSchema } from '#shared/api/desktop.ts';
import { commands, type CommandName } from '#shared/wording/commands.ts';
import { describeStatus } from '#shared/wording/campaign.ts';
import { selectTrack, trackTitle, useTracks } from '../state/tracks.ts';
import { Overlay } from '../ui/Modal.tsx';
import { useCampaigns, withoutOldRefusals } from '../state/campaigns.ts';
import { keysOf, runCommand, showCampaign } from '../state/commands.ts';
import { openProject, reportFailure, setTheme, useProject, useShell } from '../state/shell.ts';
import { addressInLink, visit } from '../state/address.ts';
import { useProjectNames } from '../state/project-names.ts';

interface Choice {
  key: string;
  label: string;
  detail?: string;
  run: () => void;
}

const mostCampaigns = 50;

export default function Palette({ onClose }: { onClose: () => void }): ReactNode {
  const projects = useShell((shell) => shell.projects);
  const repo = useProject()?.repo ?? null;
  const nameOf = useProjectNames();
  const [typed, setTyped] = useState('');
  const linked = addressInLink(typed);
  const campaigns = withoutOldRefusals(useCampaigns((list) => list.campaigns)).slice(0, mostCampaigns);
  const { data: tracks = [] } = useTracks(repo);
  const names = (Object.keys(commands) as CommandName[]).filter((name) => name !== 'palette');
  const groups: Record<string, Choice[]> = {
    Link: linked ? [{ key: linked, label: 'Go to this link', detail: typed, run: () => visit(linked) }] : [],
    Commands: names.map((name) => ({
      key: name,
      label: commands[name].label,
      detail: keysOf(name),
      run: () => runCommand(name),
    })),
    Tracks: tracks.map((track) => ({
      key: track.path,
      label: trackTitle(track, tracks),
      run: () => selectTrack(repo ?? '', track.path),
    })),
    Campaigns: campaigns.map(({ id, name, repo: own, ...campaign }) => ({
      key: id,
      label: name,
      detail: own === repo ? describeStatus(campaign) : `${describeStatus(campaign)} in ${nameOf({ repo: own })}`,
      run: () => reportFailure(showCampaign(own, id)),
    })),
    Projects: projects.map((project) => ({
      key: project.path,
      label: nameOf(project),
      run: () => reportFailure(openProject(project.path)),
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
          value={typed}
          onValueChange={setTyped}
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
                    <span className="max-w-[60%] truncate text-xs text-soft">{detail}</span>
                  </Command.Item>
                ))}
              </Command.Group>
            ))}
        </Command.List>
      </Command>
    </Overlay>
  );
}
