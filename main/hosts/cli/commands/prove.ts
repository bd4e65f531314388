import type { Command } from 'commander';
import type { ProvedChange } from '#shared/api/prove.ts';
import { exitCodes } from '#shared/errors.ts';
import type { Doubt } from '#shared/proof/doubts.ts';
import { listSome, shortHash } from '#shared/text.ts';
import { helpGroups } from '../help-groups.ts';
import { api, print, projectOf, subcommand, type CommonOptions } from '../session.ts';
import { marked } from '../terminal.ts';

type ProveOptions = CommonOptions & { each?: boolean; task?: string; markdown?: boolean };

export function addProveCommand(program: Command): void {
  subcommand(
    program,
    'prove [range]',
    'judge commits that anyone wrote: FROM..TO, or the current branch since its base',
  )
    .helpGroup(helpGroups.finish)
    .option('--each', 'judge the commits one by one, and not as one change')
    .option('--task <text>', 'what they were meant to do, for a model’s second opinion')
    .option('--markdown', 'print Markdown, for a pull request or a job summary')
    .action(async (range: string | undefined, options: ProveOptions) => {
      const { each, task, markdown } = options;
      const changes = await api.terminal.prove({ ...(await projectOf(options)), range, each, task });
      const summary = markdown && (await import('#main/engine/reports/summary.ts')).summaryOfChanges(changes);
      print(options, changes, () => summary || changes.map(asText).join('\n\n'));
      if (changes.some(({ proof }) => proof === 'failed')) process.exitCode = exitCodes.refused;
    });
}

const tones = { proven: 'good', checked: 'warning', claimed: 'warning', failed: 'bad' } as const;

const headline = ({ from, to, proof, subject }: ProvedChange): string =>
  `${shortHash(from)}..${shortHash(to)} ${proof}: ${subject}`;

function details({ reason, doubts, evidence }: ProvedChange): string[] {
  const place = ({ path, line }: Pick<Doubt, 'path' | 'line'>): string =>
    path ? ` at ${path}${line ? `:${line}` : ''}` : '';
  const survivors = evidence?.mutation.mutants.filter(({ fate }) => fate === 'survived') ?? [];
  const fromModel = ({ kind }: Doubt): boolean => kind === 'finding' || kind === 'unmet_criterion';
  return [
    reason,
    ...doubts.map((doubt) => `${fromModel(doubt) ? 'A model objects' : 'Doubt'}${place(doubt)}: ${doubt.text}`),
    ...survivors.map((mutant) => `A mutant survived${place(mutant)}: ${mutant.description}.`),
    evidence?.mutation.note,
    evidence?.exitCodesOnly && 'There is no report of single tests, so exit codes decided.',
    !!evidence?.excused.length &&
      `These failed before it too, and are excused: ${listSome(evidence.excused, 5, evidence.excusedCount)}.`,
  ].filter((line) => typeof line === 'string');
}

function asText(change: ProvedChange): string {
  return marked({ tone: tones[change.proof], text: [headline(change), ...details(change)].join('\n') });
}
