import type * as acp from '@agentclientprotocol/sdk';
import { resolve } from 'node:path';
import { isInside } from '#main/system/platform/folders.ts';
import { onlyReads, writingGitVerbs } from './git-guard.ts';

const gitCall = new RegExp(
  String.raw`(?:^|[\s;&|(/])git(?:\s+(?:-[Cc]\s+\S+|--\S+))*\s+(?=((?:${writingGitVerbs.join('|')})(?![\w-])[^\n;&|)]{0,200}))`,
  'g',
);

function changesGit(command: string): boolean {
  return [...command.matchAll(gitCall)].some(([, words = '']) => !new RegExp(onlyReads).test(words.trim()));
}

export function commandOf(rawInput: unknown): string | undefined {
  const command = (rawInput as { command?: unknown } | null | undefined)?.command;
  return Array.isArray(command) ? command.join(' ') : typeof command === 'string' ? command : undefined;
}

/** Why a tool call is against the rules, if it is. `folders` are those the agent may use, the work tree first. */
export function objectionTo(call: acp.ToolCallUpdate, folders: string[]): string | null {
  if (changesGit(commandOf(call.rawInput) ?? (call.kind === 'edit' ? '' : (call.title ?? ''))))
    return 'that git command is not allowed';
  const paths = (call.locations ?? []).map(({ path }) => resolve(folders[0] ?? '/', path));
  const outside = paths.find((path) => !folders.some((folder) => isInside(folder, path)));
  return outside ? `${outside} is outside the workspace` : null;
}

export function answer({ options }: acp.RequestPermissionRequest, allow: boolean): acp.RequestPermissionResponse {
  const verb = allow ? 'allow' : 'reject';
  const option =
    options.find(({ kind }) => kind === `${verb}_once`) ?? options.find(({ kind }) => kind === `${verb}_always`);
  return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
}
