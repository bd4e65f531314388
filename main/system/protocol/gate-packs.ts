import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BelayError } from '#shared/errors.ts';
import { modeSchema } from '#shared/ledger/rows.ts';
import { limits } from '#shared/limits.ts';
import { addProjectGates } from '#shared/policy/project-gates.ts';
import { gatesOf, packSchema, projectPackSchema, writtenPackSchema, type Pack } from '#shared/schemas/pack.ts';
import { listSome } from '#shared/text.ts';
import { isFile, namesIn } from '../files/folders.ts';
import { installed } from '../platform/installation.ts';
import { readToml } from '../settings/toml-file.ts';

export function loadPack(mode: string, packsFolder = installed('packs')): Pack {
  return packSchema.parse(readToml(join(packsFolder, 'gates', `${mode}.toml`), writtenPackSchema, 'bad_pack'));
}

export function packText(...segments: string[]): string {
  return readFileSync(installed('packs', ...segments), 'utf8');
}

const keyHints = {
  gates: 'A gate belongs to a phase: write [[phases]] with its name, and then [[phases.gates]].',
};
const mostProblems = 20;

/** The mode's pack with the gates that the checkout adds, committed or not. */
export function loadProjectPack(mode: string, repo: string): Pack {
  const folder = join(repo, '.belay', 'packs');
  refuseStrays(folder);
  const path = join(folder, `${mode}.toml`);
  const written = readToml(path, projectPackSchema, 'bad_pack', keyHints);
  const { phases = [] } = written;
  if (Math.max(phases.length, phases.flatMap(({ gates = [] }) => gates).length) > limits.packGates) {
    throw new BelayError(
      'bad_pack',
      `${path}: phases: the limit is ${limits.packGates} gates, and as many phases. Join some commands in one script.`,
    );
  }
  const { pack, problems } = addProjectGates(loadPack(mode), written);
  if (problems.length === 0) return pack;
  const lines = problems.slice(0, mostProblems).map((problem) => `${path}: ${problem}`);
  throw new BelayError('bad_pack', lines.join('\n'));
}

/** A pack that no mode would read holds gates that would never run. */
function refuseStrays(folder: string): void {
  const wanted = modeSchema.options.map((mode) => `${mode}.toml`);
  for (const name of namesIn(folder).filter((it) => /^[^.].*\.(toml|ya?ml|json)(\.txt)?$/i.test(it))) {
    const path = join(folder, name);
    if (!wanted.includes(name))
      throw new BelayError(
        'bad_pack',
        `${path} is not the pack of any mode. Name it ${wanted.join(' or ')}, or move it.`,
      );
    if (!isFile(path)) throw new BelayError('bad_pack', `${path} is a folder or a broken link. Put the pack there.`);
  }
}

/** Throws if any of the project's packs is broken. */
export function describeProjectGates(repo: string): string {
  const added = modeSchema.options.flatMap((mode) => {
    const gates = gatesOf(loadProjectPack(mode, repo)).filter(({ added_in }) => added_in);
    const names = gates.map(({ name, command }) => (command ? name : `${name} (waits for a person)`));
    return names.length > 0 ? `${mode}: ${listSome(names, 10)}.` : [];
  });
  return added.join(' ') || 'It adds none to the built-in ones.';
}
