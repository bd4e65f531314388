import { join } from 'node:path';
import { projectFolder } from '#main/system/store/home.ts';

/** Apart from the journal's code, so that `status` can look for one without loading that. */
export const journalPath = (repo: string): string => join(projectFolder(repo), 'landing.json');
