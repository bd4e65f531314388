import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import {
  blocklistPath,
  commandPath,
  corePath,
  modeNames,
  modePath,
  protocolFiles,
  readCommand,
  readCore,
  readMode,
  readPackFile,
  readRole,
  roleNames,
  rolePath,
} from '#main/system/protocol/pages.ts';
import { oneLine } from '#shared/text.ts';
import { deploy, readDeployReceipt, receiptName } from '../deploy.ts';
import { besideTheCore, deployedCorePath, digestOf, openCodeLayout } from '../opencode-layout.ts';
import { bannedNames, missingFrom, readBlocklist, type Subject } from './criterion.ts';

/** Fixed here too, since an emptied blocklist would pass everything. */
const blockedStrings = ['belay', 'telaio', 'piccolissimo', 'altissimo', 'harmoniqs', 'spartito'];

export function* cleanDegradation({ packs, deployed }: Subject): Iterable<string> {
  yield* blocked(packs);
  yield* references(packs);
  if (deployed) return yield* deployment(packs, deployed);
  const folder = mkdtempSync(join(tmpdir(), 'belay-packs-'));
  try {
    deploy(packs, folder);
    yield* deployment(packs, folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function* blocked(packs: string): Iterable<string> {
  const { blocked_strings, banned_names } = readBlocklist(packs);
  const listed = [...blocked_strings, ...banned_names].map((word) => word.toLowerCase());
  for (const word of missingFrom(listed, blockedStrings)) yield `${blocklistPath} does not list "${word}".`;
  for (const path of protocolFiles(packs)) {
    const lines = [path, ...readPackFile(packs, path).split('\n')].map((line) => line.toLowerCase());
    for (const word of new Set([...listed, ...blockedStrings, ...bannedNames])) {
      const at = lines.findIndex((line) => line.includes(word));
      if (at !== -1) yield `${path} has the blocklisted string "${word}" ${at ? `on line ${at}` : 'in its name'}.`;
    }
  }
}

function* references(packs: string): Iterable<string> {
  const core = readCore(packs);
  const command = readCommand(packs);
  const modes = modeNames.map((name) => ({ name, path: modePath(name), ...readMode(packs, name) }));
  const roles = roleNames(packs).map((name) => ({ name, path: rolePath(name), ...readRole(packs, name) }));
  for (const { name, path, front } of [...modes, ...roles])
    if (front.name !== name) yield `${path} calls itself ${front.name}.`;
  if (!modeNames.some((name) => name === command.front.agent))
    yield `${commandPath} runs under ${command.front.agent}, which is no mode.`;
  const citable = protocolFiles(packs).filter((path) => besideTheCore.test(path));
  for (const { path, front, body } of [
    ...modes,
    ...roles,
    { path: commandPath, ...command },
    { path: corePath, ...core },
  ]) {
    const found = (pattern: RegExp): string[] => [...oneLine(body).matchAll(pattern)].map(([, it = '']) => it);
    const declared = 'skills' in front && Array.isArray(front.skills) ? (front.skills as string[]) : [];
    for (const skill of missingFrom([core.front.name], [...declared, ...found(/`([^`]+)` skill\b/g)]))
      yield `${path} refers to the skill ${skill}, which does not exist.`;
    for (const file of missingFrom(citable, found(/`(glossary\.md|(?:gates|handoffs|schemas)\/[^`]+)`/g)))
      yield `${path} cites ${file}, which does not exist.`;
  }
}

function* deployment(packs: string, folder: string): Iterable<string> {
  const receipt = readDeployReceipt(folder);
  if (!receipt) return yield `${join(folder, receiptName)} is missing or damaged.`;
  for (const { path, sources } of openCodeLayout(packs)) {
    const entry = receipt[path];
    if (!entry) {
      yield `The receipt has no entry for ${path}.`;
      continue;
    }
    if (entry.sha256 !== digestOf(folder, path)) yield `The deployed ${path} does not have the receipt's digest.`;
    for (const source of sources.filter((it) => entry.sources[it] !== digestOf(packs, it)))
      yield `The receipt for ${path} does not have the digest of its source, ${source}.`;
  }
  const canonical = readCore(packs);
  const copy = readCore(folder, deployedCorePath);
  if (copy.body !== canonical.body) yield `The body of the deployed core is not that of ${corePath}.`;
  const differing = Object.keys({ ...canonical.front, ...copy.front }).filter(
    (key) => !isDeepStrictEqual(canonical.front[key], copy.front[key]),
  );
  for (const key of missingFrom(['surface', 'agents'], differing))
    yield `The deployed core differs from ${corePath} in the front matter's ${key}.`;
}
