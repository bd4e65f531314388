import { findRepository } from '#main/system/git/repository.ts';
import { BelayError } from '#shared/errors.ts';

/** A folder that was named must be in a repository. With none named, the current folder is tried, and need not be. */
export async function repositoryIfAny(folder?: string): Promise<string | undefined> {
  try {
    return await findRepository(folder ?? '.');
  } catch (error) {
    if (folder === undefined && error instanceof BelayError) return undefined;
    throw error;
  }
}
