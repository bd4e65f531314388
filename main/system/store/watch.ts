import { existsSync, watch, type FSWatcher } from 'node:fs';
import { basename, join } from 'node:path';
import type { ApiEvent } from '#shared/api/contract.ts';
import { isActive } from '#shared/ledger/state.ts';
import type { Campaign } from '#shared/ledger/summary.ts';
import { makePrivateFolder, namesIn } from '../files/folders.ts';
import { campaignFiles, campaignsFolder, isTranscript, type CampaignFiles } from './campaign-files.ts';
import { allProjectFolders, readSummary } from './campaigns.ts';
import { projectsFolder } from './home.ts';

const activityMs = 80;
const livenessMs = 1500;

/** Follows every campaign on disk, whoever runs it. With nothing running, it has no timer and does no work. */
export class CampaignWatcher implements Disposable {
  readonly campaigns = new Map<string, Campaign>();
  readonly #emit: (event: ApiEvent, before?: Campaign) => void;
  readonly #watchers = new Map<string, FSWatcher>();
  readonly #due = new Map<string, NodeJS.Timeout>();

  /** `before` is a campaign as it was, for a listener that cares about changes of status. */
  constructor(emit: (event: ApiEvent, before?: Campaign) => void) {
    this.#emit = emit;
    this.#watch(makePrivateFolder(projectsFolder()), () => this.#discover(true));
    this.#discover(false);
  }

  [Symbol.dispose](): void {
    for (const watcher of this.#watchers.values()) watcher.close();
    for (const timer of this.#due.values()) clearTimeout(timer);
  }

  #discover(announce: boolean): void {
    for (const project of allProjectFolders()) {
      for (const folder of [project, campaignsFolder(project)])
        this.#watch(folder, () => this.#soon('discover', 0, () => this.#discover(true)));
      for (const id of namesIn(campaignsFolder(project))) {
        const files = campaignFiles(join(campaignsFolder(project), id));
        if (this.#watch(files.folder, (name) => this.#changed(files, name))) this.#read(files, announce);
      }
    }
  }

  #changed(files: CampaignFiles, name: string | null): void {
    if (name === basename(files.ledger)) this.#soon(`ledger ${files.folder}`, 0, () => this.#read(files, true));
    if (isTranscript(name)) this.#activity(files);
    if (name === basename(files.notes))
      this.#soon(`notes ${files.folder}`, 0, () => this.#emit({ type: 'notes', id: basename(files.folder) }));
  }

  #activity({ folder }: CampaignFiles): void {
    this.#soon(`activity ${folder}`, activityMs, () => this.#emit({ type: 'activity', id: basename(folder) }));
  }

  #read(files: CampaignFiles, announce: boolean | 'if changed'): void {
    if (!existsSync(files.ledger)) return;
    let campaign: Campaign;
    try {
      campaign = readSummary(files);
    } catch {
      if (announce) this.#emit({ type: 'damaged', id: basename(files.folder) });
      return;
    }
    const before = this.campaigns.get(campaign.id);
    this.campaigns.set(campaign.id, campaign);
    if (announce || isActive(campaign.status)) this.#watch(files.output, () => this.#activity(files));
    if (announce === true || (announce && before?.status !== campaign.status))
      this.#emit({ type: 'campaign', campaign }, before);
    // A runner that is killed writes nothing, so its lease has to be looked at.
    if (isActive(campaign.status))
      this.#soon(`alive ${files.folder}`, livenessMs, () => this.#read(files, 'if changed'));
  }

  #soon(key: string, ms: number, work: () => void): void {
    const run = (): void => {
      this.#due.delete(key);
      work();
    };
    if (!this.#due.has(key)) this.#due.set(key, setTimeout(run, ms));
  }

  /** True if the folder was not being watched before. */
  #watch(folder: string, onChange: (name: string | null) => void): boolean {
    if (this.#watchers.has(folder) || !existsSync(folder)) return false;
    this.#watchers.set(
      folder,
      watch(folder, (_, name) => onChange(name)).on('error', () => this.#watchers.delete(folder)),
    );
    return true;
  }
}
