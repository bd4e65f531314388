import { execa } from 'execa';
import { realpathSync, renameSync, rmSync } from 'node:fs';
import { delimiter, isAbsolute, join, sep } from 'node:path';
import which from 'which';
import { makePrivateFolder } from '#main/system/files/folders.ts';
import { takeLease } from '#main/system/files/lease.ts';
import { userConfigPath } from '#main/system/settings/load.ts';
import { belayHome } from '#main/system/store/home.ts';
import { advise } from '#shared/advice.ts';
import { isVendorAgent, type VendorName } from '#shared/agents/providers.ts';
import { BelayError } from '#shared/errors.ts';
import { lastLines } from '#shared/text.ts';
import { inSettings } from '#shared/wording/remedies.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { gemini } from './gemini.ts';
import type { Vendor } from './vendor.ts';

export const vendors: Record<VendorName, Vendor> = { claude, codex, gemini };

/** For a name that the user typed. */
export function vendorNamed(name: string, verb: string): Vendor {
  if (isVendorAgent(name)) return vendors[name];
  throw new BelayError(
    'missing_agent',
    `Belay cannot ${verb} "${name}". It knows ${Object.keys(vendors).join(', ')} and opencode, which comes with it. Any other agent gets its command and its key through [agents.${name}] in ${userConfigPath()}.`,
  );
}

const installMs = 15 * 60_000;

export function agentFolder(name: string): string {
  return join(belayHome(), 'agents', name);
}

function programIn(folder: string, { adapter }: Vendor): string | null {
  return which.sync(join(folder, 'node_modules', '.bin', adapter.program), { nothrow: true });
}

const pinnedFolder = ({ name, adapter }: Vendor): string => join(agentFolder(name), adapter.version);

/** The pinned version if it has been installed, and otherwise the user's own. */
export function findAdapter(vendor: Vendor): { program: string; pinned: boolean } | null {
  const pinned = programIn(pinnedFolder(vendor), vendor);
  // A repository's own `node_modules/.bin` is on the PATH under `npm run`, and must not supply the agent.
  const path = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !folder.includes(`node_modules${sep}`))
    .join(delimiter);
  const program = pinned ?? which.sync(vendor.adapter.program, { path, nothrow: true });
  return program ? { program: realpathSync(program), pinned: !!pinned } : null;
}

export function requireAdapter(vendor: Vendor): string {
  const { name, adapter } = vendor;
  const found = findAdapter(vendor);
  if (found) return found.program;
  throw new BelayError(
    'missing_agent',
    advise`${name} needs \`${adapter.program}\`, which is not on your PATH. ${inSettings(`\`belay install ${name}\``, 'Install, in Settings,')} puts ${adapter.package} ${adapter.version} in Belay’s own folder.`,
  );
}

/** With the user's npm, and so their registry and proxy. The folder appears whole or not at all. */
export async function installAdapter(vendor: Vendor, cancelSignal: AbortSignal): Promise<void> {
  const folder = pinnedFolder(vendor);
  const wanted = `${vendor.adapter.package}@${vendor.adapter.version}`;
  using lease = await takeLease(`${folder}.lease`, installMs);
  if (!lease) throw new BelayError('wrong_state', `Another Belay is still installing ${wanted}.`);
  if (programIn(folder, vendor)) return;
  const draft = `${folder}.partial`;
  const remove = (path: string): void => rmSync(path, { recursive: true, force: true });
  remove(draft);
  // No script of theirs runs on the host. Their native programs come as optional packages.
  const flags = ['--ignore-scripts', '--include=optional', '--no-engine-strict', '--no-audit', '--no-fund'];
  const { failed, stderr, shortMessage } = await execa('npm', ['install', '--prefix', draft, ...flags, wanted], {
    cwd: makePrivateFolder(draft),
    stdin: 'ignore',
    reject: false,
    timeout: installMs,
    cancelSignal,
  });
  if (failed || !programIn(draft, vendor)) {
    remove(draft);
    throw new BelayError(
      'environment',
      `npm could not install ${wanted}. Check that npm is on your PATH and can reach its registry, then try again.\n${lastLines(stderr || shortMessage || '', 8)}`,
    );
  }
  remove(folder);
  renameSync(draft, folder);
}
