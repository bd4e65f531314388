import { addAgentCommands } from './agents.ts';
import { addCampaignCommands } from './campaigns.ts';
import { addCleanCommand } from './clean.ts';
import { addHandoffCommand } from './handoff.ts';
import { addLedgerCommand } from './ledger.ts';
import { addNightCommands } from './night.ts';
import { addPackCommands } from './packs.ts';
import { addProjectCommands } from './project.ts';
import { addProveCommand } from './prove.ts';
import { addPullRequestCommands } from './pull-request.ts';
import { addRunCommands } from './run.ts';
import { addServeCommand } from './serve.ts';

/** In the order in which --help lists them. */
export const groups = [
  addRunCommands,
  addCampaignCommands,
  addPullRequestCommands,
  addProveCommand,
  addProjectCommands,
  addAgentCommands,
  addServeCommand,
  addCleanCommand,
  addNightCommands,
  addHandoffCommand,
  addPackCommands,
  addLedgerCommand,
];
