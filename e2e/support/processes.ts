import { readdirSync, readFileSync } from 'node:fs';

/** The command lines of the processes whose environment names this project's folder. */
export const processesOf = (project: { folder: string }) =>
  readdirSync('/proc').flatMap((pid) => {
    try {
      const ours = /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/environ`, 'utf8').includes(project.folder);
      return ours ? `${pid} ${readFileSync(`/proc/${pid}/cmdline`, 'utf8').slice(0, 200)}` : [];
    } catch {
      return [];
    }
  });
