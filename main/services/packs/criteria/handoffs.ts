import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { parseSeed, readRenderedSeed, renderSeed } from '#main/runtime/memory/seeds.ts';
import { readPackJson } from '#main/system/protocol/pages.ts';
import { messageOf } from '#shared/errors.ts';
import { seedKinds } from '#shared/schemas/handoff.ts';
import type { Subject } from './criterion.ts';

const examplesPath = 'schemas/seed-examples.json';
const fewestValid = 4;
const fewestRefused = 3;

const anySeed = z.record(z.string(), z.unknown());
type AnySeed = z.infer<typeof anySeed>;
const examplesSchema = z.object({
  valid: z.array(anySeed),
  refused: z.array(z.object({ schema_path: z.string().includes('#/'), seed: anySeed })),
});

const distinct = (seeds: AnySeed[]): number => new Set(seeds.map((seed) => JSON.stringify(seed))).size;

export function* handoffRoundTrip({ packs }: Subject): Iterable<string> {
  const { valid, refused } = readPackJson(packs, examplesPath, examplesSchema);
  const bad = refused.map(({ seed }) => seed);
  if (distinct(valid) < fewestValid) yield `${examplesPath} has fewer than ${fewestValid} different valid seeds.`;
  if (distinct(bad) < fewestRefused) yield `${examplesPath} has fewer than ${fewestRefused} different bad seeds.`;
  for (const kind of seedKinds.filter((it) => !valid.some((seed) => seed.kind === it)))
    yield `${examplesPath} has no valid ${kind} seed.`;
  if (!bad.some((seed) => carriesOtherKind(seed, valid)))
    yield `${examplesPath} has no bad seed of one kind that carries the other's fields.`;
  for (const [index, seed] of valid.entries()) {
    const back = attempt(() => readRenderedSeed(renderSeed(parseSeed(seed, packs), packs), packs));
    if (!isDeepStrictEqual(back.value, seed))
      yield `${examplesPath}: valid[${index}] does not come back field for field. ${back.refusal ?? ''}`.trim();
  }
  for (const [index, { seed, schema_path }] of refused.entries()) {
    const { refusal } = attempt(() => parseSeed(seed, packs));
    if (!refusal) yield `${examplesPath}: refused[${index}] is accepted.`;
    else if (!refusal.includes(`(${schema_path})`))
      yield `${examplesPath}: refused[${index}] is refused without naming ${schema_path}: ${refusal}`;
  }
}

function carriesOtherKind(seed: AnySeed, valid: AnySeed[]): boolean {
  const own = valid.find(({ kind }) => kind === seed.kind);
  const other = valid.find(({ kind }) => kind !== seed.kind);
  return !!own && !!other && Object.keys(seed).some((key) => key in other && !(key in own));
}

function attempt(work: () => unknown): { value?: unknown; refusal?: string } {
  try {
    return { value: work() };
  } catch (error) {
    return { refusal: messageOf(error) };
  }
}
