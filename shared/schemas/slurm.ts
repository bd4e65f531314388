import { z } from 'zod';

/** Belay sets these itself, or could not follow a job that had them. */
const ownOptions =
  /^(-[JoeiDaWQMhV]|--(job-name|output|error|input|chdir|array|wait|wrap|quiet|clusters?|export|export-file|test-only|help|usage|version)?(=|$))/;

const argument = z
  .string()
  .trim()
  .min(1)
  .max(4000)
  .refine((text) => !text.includes('\0'), 'expected no NUL character')
  .refine(
    (text) => !/^-[\w-]+\s/.test(text),
    'expected one argument in each string, as in "--partition=gpu", or "-p", "gpu"',
  )
  .refine((text) => !ownOptions.test(text), 'Belay could not follow a job with this option of sbatch. Remove it');

/** `[projects."…".slurm]`. */
export const slurmSchema = z.strictObject({
  jobs: z.array(z.enum(['measure', 'tests'])).optional(),
  args: z
    .array(argument)
    .max(100)
    .refine(([first = '-']) => first.startsWith('-'), 'expected options of sbatch, such as "--partition=gpu"')
    .optional(),
});
export type SlurmSettings = Required<z.infer<typeof slurmSchema>>;

/** Where a command ran: Slurm's number for the job, and the node's name. */
export const allocationSchema = z.object({ job: z.string(), node: z.string() });

export const slurmNewsSchema = z.object({
  /** Null while Slurm has not taken the job. */
  job: z.string().nullable(),
  /** After `lost`, the work is tried again. */
  state: z.enum(['queued', 'running', 'lost']),
  /** Why it waits or was lost, or the node that it runs on. */
  detail: z.string(),
});
export type SlurmNews = z.infer<typeof slurmNewsSchema>;
