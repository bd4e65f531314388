import { join } from 'node:path';
import { slug } from '#shared/text.ts';
import { projectFolder } from './home.ts';

export function campaignsFolder(project: string): string {
  return join(project, 'campaigns');
}

export function stoppedFlag(repo: string, track: string): string {
  return join(projectFolder(repo), `${slug(track)}.STOPPED`);
}

/** Each lane after the first has a transcript of its own, numbered as people count. */
export function transcriptOfLane({ folder, transcript }: CampaignFiles, lane = 0): string {
  return lane === 0 ? transcript : join(folder, `transcript-${lane + 1}.jsonl`);
}

export const isTranscript = (name: string | null): boolean => /^transcript(-\d+)?\.jsonl$/.test(name ?? '');

export type CampaignFiles = Readonly<
  Record<
    'folder' | 'ledger' | 'state' | 'lease' | 'inbox' | 'output' | 'transcript' | 'closingReport' | 'bundle' | 'draft',
    string
  >
>;

export function campaignFiles(folder: string): CampaignFiles {
  return {
    folder,
    ledger: join(folder, 'ledger.jsonl'),
    state: join(folder, 'state.json'),
    lease: join(folder, 'lease'),
    inbox: join(folder, 'inbox'),
    output: join(folder, 'output'),
    transcript: join(folder, 'transcript.jsonl'),
    closingReport: join(folder, 'report.md'),
    draft: join(folder, 'draft-plan.md'),
    bundle: join(folder, 'branch.bundle'),
  };
}
