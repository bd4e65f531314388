import { listSelfReported, openSelfReported } from '#main/services/packs/self-reported.ts';
import type { Handlers } from '#shared/api/contract.ts';
import type { Host } from './host.ts';

export const handlers: Handlers<'ledgers', Host> = {
  list: ({ repo }) => listSelfReported(repo),
  open: ({ repo, branch }) => openSelfReported(repo, branch),
};
