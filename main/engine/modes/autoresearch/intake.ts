import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'smol-toml';
import { isFile } from '#main/system/files/folders.ts';
import { loadSettings } from '#main/system/settings/load.ts';
import { readTomlText, tomlFile } from '#main/system/settings/toml-file.ts';
import type { CampaignFiles } from '#main/system/store/campaign-files.ts';
import { advise, byDoor } from '#shared/advice.ts';
import type { RunRequest } from '#shared/api/run-request.ts';
import { withDefaults, yardstickKeys } from '#shared/autoresearch/defaults.ts';
import { researchSpecSchema, type ResearchSpec } from '#shared/autoresearch/spec.ts';
import { BelayError } from '#shared/errors.ts';
import type { Entry } from '#shared/ledger/rows.ts';
import { isUnfinished, type CampaignState } from '#shared/ledger/state.ts';
import { nameFromGoal } from '#shared/schemas/handoff.ts';
import { startAfresh } from '#shared/wording/remedies.ts';
import type { Intake } from '../../director/mode.ts';

export function findResearch(repo: string, name: string, folder?: string): ResearchSpec {
  const { research } = loadSettings(repo, folder);
  const spec = Object.hasOwn(research, name) ? research[name] : undefined;
  if (spec) return spec;
  const known = Object.keys(research).join(', ');
  throw new BelayError(
    'unknown_track',
    advise`There is no [research.${name}] in belay.toml, or in your own settings for this project. ${known ? `Use one of: ${known}; add` : 'Add'} that table with goal, measure, metric, direction and editable; or give ${byDoor('--goal', 'a goal under New research')}, and the agent will draft a benchmark.`,
  );
}

export async function intake({ repo, folder, track: name, goal }: RunRequest): Promise<Intake> {
  if (goal) {
    const { research } = loadSettings(repo, folder);
    const entries: Entry[] = [{ type: 'research_goal_set', goal, known: Object.values(research) }];
    if (name !== undefined) return { name, entries };
    const identity: Intake['identity'] = {
      key: goal,
      matches: (earlier) => earlier.research.draft?.goal === goal && isUnfinished(earlier.status),
      isTaken: (wanted) => Object.hasOwn(research, wanted),
    };
    return { name: nameFromGoal(goal), entries, identity };
  }
  if (name === undefined)
    throw new BelayError('usage', 'Give the name of a [research.<name>] table in belay.toml, or --goal.');
  return { name, entries: [{ type: 'research_set', spec: findResearch(repo, name, folder) }] };
}

export function draft({ research }: CampaignState): string | null {
  return research.draft && research.spec ? stringify(research.spec) : null;
}

/** Between runs a person may give a research more room, but not another yardstick. */
export function refresh(state: CampaignState, files: CampaignFiles, edit?: string): Entry[] {
  const { start, settings, research } = state;
  const before = research.spec;
  if (!before || state.lanes[0].attempt.step === 'benchmark') return [];
  const drafted = (): ResearchSpec | undefined => {
    if (edit === undefined && !isFile(files.draft)) return undefined;
    const toml = edit === undefined ? tomlFile(files.draft, 'bad_settings') : { name: 'The settings', text: edit };
    return readTomlText(toml, researchSpecSchema, 'bad_settings', {});
  };
  const spec = research.draft ? drafted() : loadSettings(start.repo, settings.folder).research[start.name];
  if (!spec || isDeepStrictEqual(withDefaults(spec), before)) return [];
  const moved = yardstickKeys.find((key) => spec[key] !== before[key]);
  if (moved && research.experiments.length > 0) {
    throw new BelayError(
      'bad_settings',
      advise`research.${start.name}.${moved} has changed since this campaign's experiments, so their scores could not be compared with new ones. Put it back, or start afresh ${startAfresh(start.id)}.`,
    );
  }
  return [{ type: 'research_set', spec }];
}
