import { userInfo } from 'node:os';
import { execa } from 'execa';
import which from 'which';
import { BelayError } from '#shared/errors.ts';
import { keepStart } from '#shared/text.ts';
import { userConfigPath } from '../settings/load.ts';

// Slurm's own commands. They need only the controller, and no accounting database.

/** A job as `squeue` lists it. */
export interface Listed {
  id: string;
  name: string;
  state: string;
  reason: string;
}

/** Why Slurm cannot answer for now. */
export interface Unavailable {
  problem: string;
}

export interface Submission {
  name: string;
  /** The job's working folder, which also gets its log. */
  folder: string;
  log: string;
  /** The user's own options. */
  args: readonly string[];
  /** A script's path, and its arguments. */
  script: readonly string[];
  /** What the job needs beyond the variables that Slurm's commands get. */
  env: Record<string, string>;
}

const commandTimeoutMs = 120_000;

// The controller stores a job's environment, so the user's keys and tokens are left out of it.
const passedOn =
  /^(PATH|HOME|USER|LOGNAME|SHELL|LANG|LC_\w+|TZ|LD_LIBRARY_PATH|KRB5CCNAME|XDG_\w+_HOME|SLURM_CONF(_SERVER)?|SBATCH_(?!WAIT$|ARRAY_INX$|CLUSTERS$|ERROR$|INPUT$)\w+)$/;

const passing =
  /unable to contact|timed out|zero bytes|temporarily|connection (refused|reset|failure)|connect failure|standby mode|authentication error|munge|submit(job)?\w*limit|inactive or drain|try again/i;

async function run(
  program: string,
  args: readonly string[],
  options: { env?: Record<string, string>; cwd?: string; cancelSignal?: AbortSignal; timeout?: number },
): Promise<{ text: string } | (Unavailable & { refused: boolean })> {
  const path = which.sync(program, { nothrow: true });
  if (!path)
    throw new BelayError(
      'environment',
      `Slurm’s \`${program}\` is not on your PATH. Run Belay on the cluster’s login node, or remove the project’s \`slurm\` table from ${userConfigPath()}.`,
    );
  const usual = Object.fromEntries(Object.entries(process.env).filter(([name]) => passedOn.test(name)));
  const { exitCode, stdout, stderr } = await execa(path, args, {
    timeout: commandTimeoutMs,
    ...options,
    env: { ...usual, ...options.env },
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
  });
  if (exitCode === 0) return { text: stdout };
  const said = keepStart(
    stderr
      .replace(/^\w+: (error|fatal): /gm, '')
      .replace(/\s+/g, ' ')
      .trim(),
    600,
  );
  return { problem: said || `${program} gave no answer`, refused: exitCode !== undefined && !passing.test(said) };
}

/** Gives the job's number. After a problem the job may be in the queue all the same, so look before trying again. */
export async function sbatch(
  { name, folder, log, args, script, env }: Submission,
  signal: AbortSignal,
): Promise<string | Unavailable> {
  // Of two options the later counts. The log's name is relative, since Slurm reads a `%` in it as a pattern.
  const own = ['--parsable', `--job-name=${name}`, `--chdir=${folder}`, `--output=${log}`, '--export=ALL'];
  const answer = await run('sbatch', [...args, ...own, ...script], { env, cwd: folder, cancelSignal: signal });
  if ('text' in answer) return /^(\d+)(;.*)?$/m.exec(answer.text)?.[1] ?? { problem: 'sbatch named no job' };
  if (answer.refused) throw refusal(`Slurm refused the job: ${answer.problem}`);
  return answer;
}

export function refusal(problem: string): BelayError {
  return new BelayError(
    'bad_settings',
    `${problem.replace(/\.$/, '')}. Check \`args\` in the project’s \`slurm\` table, in ${userConfigPath()}.`,
  );
}

/** All of Belay's jobs that the controller remembers. It forgets one some minutes after its end. */
export async function squeue(signal: AbortSignal): Promise<Listed[] | Unavailable> {
  const args = [`--user=${userInfo().uid}`, '--all', '--states=all', '--noheader', '--format=%i|%T|%j|%r'];
  const answer = await run('squeue', args, { cancelSignal: signal });
  if (!('text' in answer)) return answer;
  return [...answer.text.matchAll(/^(\d+)\|(\w+)\|(belay-[\w-]+)\|(.*)$/gm)].map(
    ([, id = '', state = '', name = '', reason = '']) => ({ id, state, name, reason }),
  );
}

/** By name, which also reaches a job whose number never came back. It does not wait long for a controller that is down. */
export async function scancel(name: string): Promise<void> {
  await run('scancel', [`--user=${userInfo().uid}`, `--name=${name}`], { timeout: 10_000 }).catch(() => {});
}
