import type { ReactNode } from 'react';
import type { RemedyButton as Remedy } from '#shared/advice.ts';
import { api } from '../api/client.ts';
import { usePlace } from '../state/address.ts';
import { runCommand, showCampaign } from '../state/commands.ts';
import { reportFailure } from '../state/shell.ts';
import { Button } from './Button.tsx';

const labels: Record<Remedy['to'], string> = {
  settings: 'Open Settings',
  folder: 'Choose a folder',
  campaign: 'Open the campaign',
  file: 'Show the file',
};

async function follow(remedy: Remedy): Promise<void> {
  if (remedy.to === 'file') return api.desktop.showFile({ path: remedy.path });
  if (remedy.to !== 'campaign') return runCommand(remedy.to === 'settings' ? 'settings' : 'open');
  const { repo, id } = await api.campaigns.get({ id: remedy.id });
  return showCampaign(repo, id);
}

/** Leads to where a problem can be put right, unless that is what is showing. */
export function RemedyButton({ remedy }: { remedy: Remedy | undefined }): ReactNode {
  const place = usePlace();
  if (!remedy || remedy.to === place) return null;
  return <Button onClick={() => reportFailure(follow(remedy))}>{labels[remedy.to]}</Button>;
}
