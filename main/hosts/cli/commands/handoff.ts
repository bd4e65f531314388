import type { Command } from 'commander';
import { isFile } from '#main/system/files/folders.ts';
import { readUserText } from '#main/system/files/user-text.ts';
import { fromLaunchDirectory } from '#main/system/platform/launch-directory.ts';
import { printable } from '#main/system/platform/printable.ts';
import type { FiledSeed } from '#shared/api/memory.ts';
import { BelayError } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import { receivers, seedTitle } from '#shared/schemas/handoff.ts';
import { print, repositoryOf, subcommand, type CommonOptions } from '../session.ts';

async function fileByHand(repo: string, path: string): Promise<FiledSeed> {
  const { fileSeed } = await import('#main/runtime/memory/inbox.ts');
  const { inCheckout, readSeed } = await import('#main/runtime/memory/seed-input.ts');
  if (!isFile(path)) throw new BelayError('bad_seed', `${path} is not a file. Give the path of a seed’s JSON file.`);
  const text = readUserText(path, limits.seedBytes, 'bad_seed');
  try {
    return fileSeed(repo, readSeed(text, inCheckout(repo)), { source: 'person', from: null });
  } catch (error) {
    if (!(error instanceof BelayError && error.code === 'bad_seed')) throw error;
    throw new BelayError(
      'bad_seed',
      error.message.replace(/^/gm, () => `${path}: `),
    );
  }
}

export function addHandoffCommand(program: Command): void {
  subcommand(program, 'handoff <file>', 'file a seed in the inbox of the mode that takes it').action(
    async (file: string, options: CommonOptions) => {
      const filed = await fileByHand(await repositoryOf(options), fromLaunchDirectory(file));
      const { kind } = filed.seed;
      print(options, { ...filed, kind, target: receivers[kind] }, ({ seed, target, campaign }) =>
        printable(
          campaign
            ? `This seed has already been started, as ${campaign}.`
            : `Waiting in the ${target} inbox: ${seedTitle(seed)}\nRun \`belay\` to start it from the window.`,
        ),
      );
    },
  );
}
