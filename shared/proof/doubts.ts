import { z } from 'zod';

export const doubtKinds = [
  /** A test that passed before fails on the new source, or no longer runs. */
  'changed_behaviour',
  'test_edited',
  'test_removed',
  /** A new test that is skipped. */
  'test_skipped',
  /** The configuration of a test runner, a linter or a type checker, or a script that the commands call. */
  'test_setup',
  /** A comment that turns a linter or a type checker off. */
  'suppression',
  /** Source that looks for the test runner. */
  'runner_detection',
  /** A change to a .gitignore that lets git see files which it ignored. */
  'exposed_files',
  /** Something in a commit that looks like a credential. */
  'secret',
  /** An exit code that the known failures do not account for. */
  'unaccounted',
  'unmet_criterion',
  /** From the second opinion. */
  'finding',
  /** From the agent. */
  'warning',
  /** A score that cannot be taken at its word. */
  'score',
] as const;

/** Something that deserves a person's look, without changing the verdict. */
export const doubtSchema = z.object({
  kind: z.enum(doubtKinds),
  text: z.string(),
  path: z.string().optional(),
  /** In the file as that task or experiment left it. */
  line: z.number().optional(),
});
export type Doubt = z.infer<typeof doubtSchema>;
