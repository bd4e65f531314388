import { writeFileSync as writeAtomically } from 'atomically';
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { z } from 'zod';
import { loadRole } from '#main/runtime/agents/role.ts';
import { selectAgent } from '#main/runtime/agents/select.ts';
import { makePrivateFolder } from '#main/system/files/folders.ts';
import { readJson } from '#main/system/files/json.ts';
import { resolveBase } from '#main/system/git/repository.ts';
import { describeProjectGates } from '#main/system/protocol/gate-packs.ts';
import { projectFolder } from '#main/system/store/home.ts';
import { listTracks } from '#main/system/tracks/find.ts';
import { panelFields } from '#shared/advice.ts';
import type { LastRehearsal } from '#shared/api/projects.ts';
import { BelayError, messageOf, toProblem } from '#shared/errors.ts';
import { settingChangesSchema, settingKeys, valueIn } from '#shared/schemas/project-settings.ts';
import { projectSettings } from '../project/open.ts';
import { rehearse, type Rehearsal, type RehearsedLine } from './rehearse.ts';

// A rehearsal's result is kept with a digest of all that it depended on, and holds for as long as that is the same.

const keptSchema = z.object({
  at: z.string(),
  tried: settingChangesSchema,
  digest: z.string(),
  lines: z.array(
    z.object({
      name: z.string(),
      title: z.string(),
      state: z.enum(['running', 'ok', 'warning', 'failed']),
      message: z.string(),
      ...panelFields,
    }),
  ),
});
type Kept = z.infer<typeof keptSchema>;
type Subject = Omit<Rehearsal, 'signal' | 'onLine'>;

/** By the project's path, so that a page which is opened meanwhile can show them. */
const underWay = new Map<string, Kept>();

const fileOf = (repo: string): string => join(projectFolder(repo), 'rehearsal.json');

export async function rehearseAndKeep(rehearsal: Rehearsal): Promise<RehearsedLine[]> {
  const { repo, folder = '', changes, signal, onLine } = rehearsal;
  const { own } = projectSettings(repo, folder, changes).layers;
  const tried = Object.fromEntries(settingKeys.map((key) => [key, valueIn(own, key)]));
  const kept: Kept = { at: new Date().toISOString(), tried, digest: await digestOf(rehearsal), lines: [] };
  const key = join(repo, folder);
  if (underWay.has(key)) throw new BelayError('wrong_state', 'This project is being rehearsed already. Wait for that.');
  underWay.set(key, kept);
  try {
    kept.lines = await rehearse({
      ...rehearsal,
      onLine(line) {
        kept.lines = [...kept.lines.filter(({ name }) => name !== line.name), line];
        onLine(line);
      },
    });
    if (!signal.aborted) keep(repo, kept);
    return kept.lines;
  } finally {
    underWay.delete(key);
  }
}

function keep(repo: string, kept: Kept): void {
  try {
    makePrivateFolder(projectFolder(repo));
    writeAtomically(fileOf(repo), JSON.stringify(kept), { fsync: false, mode: 0o600, timeout: 0 });
  } catch (error) {
    // A full disk is what the lines themselves may be about, and they must still be shown.
    if (toProblem(error).code === 'bug') throw error;
  }
}

export async function lastRehearsal(
  subject: Subject,
): Promise<(Omit<LastRehearsal, 'lines'> & { lines: RehearsedLine[] }) | null> {
  const running = underWay.get(join(subject.repo, subject.folder ?? ''));
  if (running) return { ...running, running: true, outdated: false };
  const kept = readJson(fileOf(subject.repo), keptSchema);
  return (
    kept && { ...kept, running: false, outdated: kept.digest !== (await digestOf({ ...subject, changes: kept.tried })) }
  );
}

async function digestOf({ repo, folder, agent, changes, env }: Subject): Promise<string> {
  const project = projectSettings(repo, folder, changes);
  const { night: _night, projects: _projects, ...user } = project.user;
  const parts: (() => unknown)[] = [
    () => [user, project.settings, project.grants],
    () => resolveBase(repo),
    async () => (await listTracks(repo, folder)).map(({ path, problem }) => [path, problem]),
    () => describeProjectGates(repo),
    () => {
      const { name, model, payer, secrets } = selectAgent({
        repo,
        project,
        role: loadRole('implementer'),
        name: agent,
        env,
      });
      return [name, model, payer, secrets];
    },
  ];
  const found = await Promise.all(parts.map((part) => Promise.resolve().then(part).catch(messageOf)));
  return createHash('sha256').update(JSON.stringify(found, sortKeys)).digest('hex');
}

/** Saving a setting can move it within its table. */
function sortKeys(_: string, value: unknown): unknown {
  const isTable = typeof value === 'object' && value !== null && !Array.isArray(value);
  return isTable ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1))) : value;
}
