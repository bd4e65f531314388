import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { composeRole } from '#main/runtime/agents/role.ts';
import { isFile } from '#main/system/files/folders.ts';
import { pageText } from '#main/system/protocol/markdown.ts';
import {
  commandPath,
  coreName,
  corePath,
  modeNames,
  modePath,
  protocolFiles,
  readCommand,
  readCore,
  readMode,
  readPackFile,
  roleNames,
} from '#main/system/protocol/pages.ts';

export interface DeployedFile {
  /** Relative to OpenCode's settings folder. */
  path: string;
  text: string;
  /** Relative to the packs folder. */
  sources: string[];
}

const skillFolder = `skills/${coreName}`;
export const deployedCorePath = `${skillFolder}/SKILL.md`;

/** The files that the core cites. They go beside it, so that its relative paths hold in both places. */
export const besideTheCore = /^(glossary\.md|(gates|handoffs|schemas)\/.+)$/;

/** Null when there is no such file. */
export function digestOf(folder: string, path: string): string | null {
  return isFile(join(folder, path)) ? sha256(readPackFile(folder, path)) : null;
}

export const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex');

/**
 * The protocol as OpenCode wants it laid out. It passes an agent's unknown front matter on to the model's provider, so
 * cards get only the keys that it knows.
 */
export function openCodeLayout(packs: string): DeployedFile[] {
  const core = readCore(packs);
  const command = readCommand(packs);
  const modes = modeNames.map((name) => {
    const { front, body } = readMode(packs, name);
    const { description, temperature } = front;
    const text = pageText({ front: { description, mode: 'primary', temperature }, body });
    return { path: `agents/${name}.md`, text, sources: [modePath(name)] };
  });
  const roles = roleNames(packs).map((name) => {
    const { role, mode, sources } = composeRole(name, packs);
    const { description, temperature, body } = role;
    const placement = mode
      ? { mode: 'subagent' }
      : { mode: 'primary', permission: { edit: 'ask', bash: 'ask', task: 'deny' } };
    const text = pageText({ front: { description, temperature, ...placement }, body });
    return { path: `agents/${name}.md`, text, sources };
  });
  const cited = protocolFiles(packs)
    .filter((path) => besideTheCore.test(path))
    .map((path) => ({ path: `${skillFolder}/${path}`, text: readPackFile(packs, path), sources: [path] }));
  const { description, agent } = command.front;
  return [
    ...modes,
    ...roles,
    { path: commandPath, text: pageText({ ...command, front: { description, agent } }), sources: [commandPath] },
    {
      path: deployedCorePath,
      text: pageText({ ...core, front: { ...core.front, surface: 'opencode', agents: [...modeNames] } }),
      sources: [corePath],
    },
    ...cited,
  ];
}
