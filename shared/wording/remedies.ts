import { byDoor, type Advice } from '../advice.ts';

/** For a remedy that the panel offers in Settings. */
export function inSettings(terminal: string, panel: string): Advice {
  return byDoor(terminal, panel, { to: 'settings' });
}

/** For a remedy that the panel offers on a campaign's own page. */
export function onCampaign(id: string, terminal: string, panel: string): Advice {
  return byDoor(terminal, panel, { to: 'campaign', id });
}

export function startAfresh(id: string): Advice {
  return onCampaign(id, `after \`belay discard ${id}\``, 'after discarding this campaign');
}

export function signInAgain(agent: string): Advice {
  return inSettings(`Run \`belay login ${agent}\` again.`, 'Sign in again, in Settings.');
}

export const rehearseAgain = inSettings('`belay doctor` rehearses again.', 'Rehearse, in Settings, tries again.');
