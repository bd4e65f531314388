import { existsSync, realpathSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { glob } from 'tinyglobby';
import { BelayError, messageOf } from '#shared/errors.ts';
import type { Track, TrackListing } from '#shared/schemas/track.ts';
import { listSome } from '#shared/text.ts';
import { isFile } from '../files/folders.ts';
import { fromLaunchDirectory } from '../platform/launch-directory.ts';
import { readTrack, trackName } from './read.ts';

const conventions = [
  'conductor/tracks/**/plan.md',
  'specs/*/tasks.md',
  'openspec/changes/*/tasks.md',
  '.kiro/specs/*/tasks.md',
  '{,*/,*/*/,*/*/*/}prd.json',
];

async function findPlans(folder: string): Promise<string[]> {
  const ignore = ['**/node_modules/**', '.git/**'];
  const paths = await glob(conventions, {
    cwd: folder,
    ignore,
    dot: true,
    caseSensitiveMatch: false,
    followSymbolicLinks: false,
  });
  return paths.toSorted().map((path) => join(folder, path));
}

/** Those of the project in `folder`. */
export async function listTracks(repo: string, folder = ''): Promise<TrackListing[]> {
  return (await findPlans(join(repo, folder))).map((file) => {
    try {
      const { name, path, tasks } = readTrack(repo, file);
      return { name, path, tasks };
    } catch (error) {
      return { name: trackName(file), path: relative(repo, file), tasks: [], problem: messageOf(error) };
    }
  });
}

/** `wanted` is a track's name, or the path of a plan or of its folder. */
export async function findTrack(repo: string, wanted: string, folder = ''): Promise<Track> {
  const project = join(repo, folder);
  const places = [resolve(project, wanted), resolve(repo, wanted), fromLaunchDirectory(wanted)];
  const file = places.find(isFile);
  if (file && /\.\w+$/.test(wanted)) return readTrack(repo, file);
  const plans = await findPlans(project);
  const folders = places.filter(existsSync).map((place) => realpathSync(place));
  const named = plans.filter((plan) => trackName(plan) === wanted || folders.includes(resolve(plan, '..')));
  const shown = (paths: string[]): string =>
    listSome(
      paths.map((path) => relative(repo, path)),
      10,
    );
  if (named.length > 1) {
    throw new BelayError(
      'unknown_track',
      `Several tracks are called "${wanted}": ${shown(named)}. Give the plan's path.`,
    );
  }
  const found = named[0] ?? file;
  if (found) return readTrack(repo, found);
  const remedy =
    plans.length > 0
      ? `Its tracks are: ${listSome(plans.map(trackName), 10)}.`
      : 'Write a checklist in conductor/tracks/<name>/plan.md, or give the path of any Markdown checklist.';
  throw new BelayError('unknown_track', `There is no track "${wanted}" in ${project}. ${remedy}`);
}
