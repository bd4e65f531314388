import { writeFileSync as writeAtomically } from 'atomically';
import { join } from 'node:path';
import { z } from 'zod';
import { makePrivateFolder, namesIn } from '#main/system/files/folders.ts';
import { readJson } from '#main/system/files/json.ts';
import { projectFolder } from '#main/system/store/home.ts';
import type { FiledSeed, Inbox } from '#shared/api/memory.ts';
import { BelayError } from '#shared/errors.ts';
import type { Seed } from '#shared/schemas/handoff.ts';
import { sources } from '#shared/schemas/knowledge.ts';
import { digest } from './digest.ts';

const evidence = z.array(z.string());
const text = z.string();

/** Only the shape: a seed was judged by its schema when it was filed, and stays readable if that schema changes. */
const filedSchema: z.ZodType<FiledSeed> = z.object({
  id: text,
  seed: z.union([
    z.object({
      kind: z.literal('issue'),
      title: text,
      motivation: text,
      evidence,
      suggested_repo: text,
      suggested_tier: z.enum(['chore', 'standard', 'PRD']),
    }),
    z.object({ kind: z.literal('hypothesis'), observation: text, evidence, suggested_experiment: text }),
  ]),
  status: z.enum(['waiting', 'started', 'dismissed']),
  source: z.enum(sources),
  filed_at: text,
  from: text.nullable(),
  campaign: text.nullable(),
});

const seedsFolder = (repo: string): string => join(projectFolder(repo), 'seeds');
const seedPath = (repo: string, id: string): string => join(seedsFolder(repo), `${id}.json`);

export function listSeeds(repo: string): Inbox {
  const inbox: Inbox = { seeds: [], problems: [] };
  for (const name of namesIn(seedsFolder(repo)).filter((it) => it.endsWith('.json'))) {
    const path = join(seedsFolder(repo), name);
    const filed = readJson(path, filedSchema);
    if (filed) inbox.seeds.push(filed);
    else inbox.problems.push(`${path} is damaged. Delete it, and file the seed again.`);
  }
  inbox.seeds.sort((a, b) => b.filed_at.localeCompare(a.filed_at));
  return inbox;
}

export function findSeed(repo: string, id: string): FiledSeed {
  const filed = readJson(seedPath(repo, id), filedSchema);
  if (!filed) throw new BelayError('bad_seed', `There is no seed ${id} in this project’s inboxes.`);
  return filed;
}

export function saveSeed(repo: string, filed: FiledSeed): FiledSeed {
  makePrivateFolder(seedsFolder(repo));
  writeAtomically(seedPath(repo, filed.id), `${JSON.stringify({ v: 1, ...filed }, null, 2)}\n`);
  return filed;
}

/** The same seed is filed once. Only a person brings back one that was dismissed. */
export function fileSeed(repo: string, seed: Seed, { source, from }: Pick<FiledSeed, 'source' | 'from'>): FiledSeed {
  const id = digest(JSON.stringify(seed, Object.keys(seed).toSorted()));
  const known = readJson(seedPath(repo, id), filedSchema);
  if (known && !(source === 'person' && known.status === 'dismissed')) return known;
  return saveSeed(repo, {
    id,
    seed,
    status: 'waiting',
    source,
    filed_at: new Date().toISOString(),
    from,
    campaign: null,
  });
}
