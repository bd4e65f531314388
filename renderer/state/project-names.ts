import type { Project } from '#shared/api/projects.ts';
import { shortestName } from '#shared/wording/paths.ts';
import { useCampaigns } from './campaigns.ts';
import { useShell } from './shell.ts';

/** Names a repository or a project so that two folders of one name can be told apart: `work/api` and `play/api`. */
export function useProjectNames(): (project: Pick<Project, 'repo'> & { name?: string }) => string {
  const projects = useShell((shell) => shell.projects);
  const withCampaigns = useCampaigns(({ campaigns }) => [...new Set(campaigns.map(({ repo }) => repo))].join('\0'));
  const repos = [...projects.map(({ repo }) => repo), ...withCampaigns.split('\0')];
  // A project's own name starts with its repository's, and goes on with its folder.
  return ({ repo, name = '' }) => shortestName(repo, repos) + name.replace(/^[^\\/]*/, '');
}
