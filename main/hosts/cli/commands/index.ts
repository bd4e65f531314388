import { addAgentCommands } from './agents.ts';
import { addCampaignCommands } from './campaigns.ts';
import { addCardsCommand } from './cards.ts';
import { addCleanCommand } from './clean.ts';
import { addFollowCommands } from './follow.ts';
import { addHandoffCommand } from './handoff.ts';
import { addLedgerCommand } from './ledger.ts';
import { addNightCommands } from './night.ts';
import { addPackCommands } from './packs.ts';
import { addProjectCommands } from './project.ts';
import { addProveCommand } from './prove.ts';
import { addPullRequestCommands } from './pull-request.ts';
import { addRunCommands } from './run.ts';
import { addSendBackCommand } from './send-back.ts';
import { addServeCommand } from './serve.ts';

/** In the order in which --help lists them, within each of its groups. */
export const commandAdders = [
  addRunCommands,
  addCampaignCommands,
  addSendBackCommand,
  addPullRequestCommands,
  addProveCommand,
  addFollowCommands,
  addProjectCommands,
  addAgentCommands,
  addServeCommand,
  addCleanCommand,
  addNightCommands,
  addCardsCommand,
  addHandoffCommand,
  addPackCommands,
  addLedgerCommand,
];
