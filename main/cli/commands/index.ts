import { addCampaignCommands } from './campaigns.ts';
import { addProjectCommands } from './project.ts';
import { addRunCommands } from './run.ts';

/** In the order in which --help lists them. */
export const groups = [addRunCommands, addCampaignCommands, addProjectCommands];
