import type { Handlers } from '#shared/api/contract.ts';
import { findRepository } from '../git/repository.ts';
import { surveyWorkspaces } from '../review/clean-up.ts';
import type { Host } from './host.ts';

export const handlers: Handlers<'workspaces', Host> = {
  usage: async ({ repo }) => surveyWorkspaces(await findRepository(repo), { clean: false }),
  clean: async ({ repo }) => surveyWorkspaces(await findRepository(repo), { clean: true }),
};
