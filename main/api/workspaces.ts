import { measureWorkspaces } from '#main/services/clean-up/workspaces.ts';
import { findRepository } from '#main/system/git/repository.ts';
import type { Handlers } from '#shared/api/contract.ts';
import type { Host } from './host.ts';

export const handlers: Handlers<'workspaces', Host> = {
  usage: async ({ repo }) => measureWorkspaces(await findRepository(repo), { clean: false }),
  clean: async ({ repo }) => measureWorkspaces(await findRepository(repo), { clean: true }),
};
