import type { Command } from 'commander';
import type { FiledSeed } from '#shared/api/memory.ts';
import { BelayError } from '#shared/errors.ts';
import { receivers, seedTitle } from '#shared/handoff.ts';
import { limits } from '#shared/limits.ts';
import { isFile, readUserText } from '../../store/files.ts';
import { fromLaunchDirectory } from '../../store/paths.ts';
import { print, repositoryOf, subcommand, type CommonOptions } from '../session.ts';
import { printable } from '../terminal.ts';

async function fileByHand(repo: string, path: string): Promise<FiledSeed> {
  const { fileSeed } = await import('../../memory/inbox.ts');
  const { inCheckout, readSeed } = await import('../../memory/seed-input.ts');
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
