import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createDemo } from '#main/services/demo/project.ts';
import type { RehearsedLine } from '#main/services/doctor/rehearse.ts';
import { markRepository, storedIdentity } from '#main/services/project/identity.ts';
import { projectKind } from '#main/services/project/kind.ts';
import { locateRepository, relocateByHand, repositoryIfAny } from '#main/services/project/locate.ts';
import { isFolder } from '#main/system/files/folders.ts';
import { findRepository, resolveBase } from '#main/system/git/repository.ts';
import { projectFolder } from '#main/system/store/home.ts';
import {
  forgetProject,
  openedFolder,
  recentProjects,
  rememberProject,
  type RecentProject,
} from '#main/system/store/projects.ts';
import type { Handlers } from '#shared/api/contract.ts';
import type { Project, RehearsalLine } from '#shared/api/projects.ts';
import { withChanges } from '#shared/schemas/project-settings.ts';
import { forDoor } from './door.ts';
import type { Host } from './host.ts';

function describe({ repo, confirmed, folder = '' }: RecentProject): Project {
  const { demo, needsSetUp } = projectKind(repo);
  const path = isFolder(join(repo, folder)) ? join(repo, folder) : repo;
  return {
    repo,
    path,
    name: join(basename(repo), folder),
    demo,
    confirmed: confirmed || !needsSetUp,
    missing: !existsSync(repo),
  };
}

async function locateProject(path: string): Promise<{ repo: string; folder: string }> {
  const repo = await locateRepository(path);
  return { repo, folder: await (await import('#main/services/project/folder.ts')).findProjectFolder(repo, path) };
}

function lineFor(host: Host, { name, title, state, ...advice }: RehearsedLine): RehearsalLine {
  const { message, ...button } = forDoor(host, advice);
  return { name, title, state, detail: message, ...button };
}

export const handlers: Handlers<'projects', Host> = {
  recent: () => recentProjects().map(describe),
  async open({ path }) {
    const { repo, folder } = await locateProject(path);
    // Grants can be given before there is any campaign, and have to follow a move too.
    if (!storedIdentity(projectFolder(repo))) await markRepository(repo);
    return describe(rememberProject(repo, false, folder));
  },
  locate: ({ path }) => locateRepository(path),
  locateProject: ({ path }) => locateProject(path),
  relocate: async ({ repo, from }) => ({ repo, from: await relocateByHand(from, await findRepository(repo)) }),
  locateIfAny: ({ path }) => repositoryIfAny(path),
  forget: ({ repo }) => forgetProject(repo),
  confirm: ({ repo }) => describe(rememberProject(repo, true)),
  async createDemo({ mode }) {
    const demo = await createDemo(mode);
    return { ...describe(rememberProject(demo.repo)), ...demo };
  },
  tracks: async ({ repo, folder = openedFolder(repo) }) =>
    (await import('#main/system/tracks/find.ts')).listTracks(await findRepository(repo), folder),
  saveTrack: async ({ repo, folder = openedFolder(repo), ...track }) =>
    (await import('#main/system/tracks/save.ts')).saveTrack(await findRepository(repo), track, folder),

  async setup({ repo, folder = openedFolder(repo) }) {
    const [{ loadSettings }, { commandsAt, lacksTestCommand }, { settingSources }] = await Promise.all([
      import('#main/system/settings/load.ts'),
      import('#main/services/project/commands.ts'),
      import('#main/services/project/sources.ts'),
    ]);
    const project = loadSettings(await findRepository(repo), folder);
    const base = await resolveBase(repo);
    return {
      base: base.branch,
      settings: project.settings,
      commands: await commandsAt(repo, project, base),
      lacksTestCommand: await lacksTestCommand(repo, project, base),
      hosts: project.grants.hosts,
      read: project.grants.read,
      sources: await settingSources(repo, project, base),
    };
  },

  async save({ repo, folder = openedFolder(repo), values }, host) {
    const { editProject } = await import('#main/system/settings/edit.ts');
    editProject(join(repo, folder), (entry) => withChanges(entry, values));
    host.emit({ type: 'settings', repo });
  },

  async proposeCommands({ repo, folder = openedFolder(repo) }, host) {
    const { proposeCommands } = await import('#main/services/project/propose-commands.ts');
    return proposeCommands({
      repo: await findRepository(repo),
      folder,
      env: { ...process.env, ...host.storedKeys() },
      signal: host.signal,
      onProgress: (text) => host.emit({ type: 'progress', id: `commands ${repo}`, line: { tone: 'plain', text } }),
    });
  },

  async allowHost({ repo, host }) {
    const { editProject } = await import('#main/system/settings/edit.ts');
    editProject(repo, (entry) => ({ ...entry, hosts: [...new Set([...(entry.hosts ?? []), host])] }));
  },

  async rehearse({ repo, folder = openedFolder(repo), agent, changes }, host) {
    const { rehearseAndKeep } = await import('#main/services/doctor/last-rehearsal.ts');
    const lines = await rehearseAndKeep({
      repo,
      folder,
      agent,
      changes,
      env: { ...process.env, ...host.storedKeys() },
      signal: host.signal,
      onLine: (line) => host.emit({ type: 'rehearsal', repo, line: lineFor(host, line) }),
    }).finally(() => host.emit({ type: 'rehearsed', repo }));
    return lines.map((line) => lineFor(host, line));
  },

  async lastRehearsal({ repo, folder = openedFolder(repo) }, host) {
    const { lastRehearsal } = await import('#main/services/doctor/last-rehearsal.ts');
    const last = await lastRehearsal({ repo, folder, env: { ...process.env, ...host.storedKeys() } });
    return last && { ...last, lines: last.lines.map((line) => lineFor(host, line)) };
  },
};
