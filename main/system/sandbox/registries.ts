import { execa } from 'execa';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, parse } from 'node:path';
import { hostSchema } from '#shared/schemas/settings.ts';
import { isFile, namesIn } from '../files/folders.ts';
import type { Toolchain } from './toolchain.ts';

/** Where the user's package managers download from, and the variables that tell them so inside a sandbox. */
export interface Registries {
  hosts: string[];
  env: Record<string, string>;
}

type Ask = (tool: string, args: string[]) => Promise<string>;

interface Ecosystem {
  manifest: RegExp;
  find(ask: Ask, paths: readonly string[]): Promise<{ urls: string[]; env?: Record<string, string | undefined> }>;
}

const urlsIn = (text: string): string[] => text.match(/https?:\/\/[^\s'",|]+/g) ?? [];

const pipDefaults = `
from pip._internal.commands import create_command
from pip._internal.models.index import PyPI
options = create_command("install").parse_args([])[0]
print(options.index_url, *options.extra_index_urls)
if options.index_url == PyPI.simple_url: print("https://" + PyPI.file_storage_domain)`;

const ecosystems: Ecosystem[] = [
  {
    manifest: /(^|\/)package\.json$/,
    async find(ask, paths) {
      const [registry] = urlsIn(await ask('npm', ['config', 'get', 'registry']));
      const yarn = paths.includes('yarn.lock') ? urlsIn(await ask('yarn', ['config', 'get', 'registry'])) : [];
      const env = {
        npm_config_registry: registry,
        COREPACK_NPM_REGISTRY: registry?.replace(/\/$/, ''),
        YARN_NPM_REGISTRY_SERVER: registry,
      };
      return { urls: [registry ?? '', ...yarn], env };
    },
  },
  {
    manifest: /(^|\/)(pyproject\.toml|requirements[^/]*\.txt|[^/]*\.py)$/,
    async find(ask) {
      const urls = urlsIn(await ask('python3', ['-c', pipDefaults]));
      const uvIndex = process.env.UV_DEFAULT_INDEX ?? process.env.UV_INDEX_URL;
      return { urls: [...urls, uvIndex ?? ''], env: { PIP_INDEX_URL: urls[0], UV_DEFAULT_INDEX: uvIndex } };
    },
  },
  {
    manifest: /(^|\/)Cargo\.toml$/,
    // Cargo has no stable command for this, but it names each index that it has used after the index's host.
    async find() {
      const indexes = join(process.env.CARGO_HOME ?? join(homedir(), '.cargo'), 'registry', 'index');
      const urls = namesIn(indexes).flatMap((name) => {
        const config = join(indexes, name, 'config.json');
        const download = /"dl":\s*"([^"{]+)/.exec(isFile(config) ? readFileSync(config, 'utf8') : '')?.[1];
        return download ? [`https://${name.replace(/-\w+$/, '')}`, download] : [];
      });
      return { urls };
    },
  },
  {
    manifest: /(^|\/)go\.mod$/,
    async find(ask) {
      const urls = urlsIn(await ask('go', ['env', 'GOPROXY']));
      const checksums = (await ask('go', ['env', 'GOSUMDB'])).split(/[+\s]/)[0];
      return { urls: [...urls, `https://${checksums}`], env: { GOPROXY: urls.join(',') } };
    },
  },
];

/** Asks the managers that the project uses, or all of them for a project that has yet to choose. */
export async function findRegistries(toolchain: Toolchain, paths: readonly string[]): Promise<Registries> {
  const ask: Ask = async (tool, args) => {
    const program = toolchain.programs[tool];
    // Run outside the repository, whose own settings must not be able to add an allowed host.
    const options = {
      cwd: parse(homedir()).root,
      reject: false,
      timeout: 20_000,
      env: { COREPACK_ENABLE_NETWORK: '0' },
    } as const;
    return program ? (await execa(program, args, options)).stdout : '';
  };
  const used = ecosystems.filter(({ manifest }) => paths.some((path) => manifest.test(path)));
  const found = await Promise.all((used.length > 0 ? used : ecosystems).map((it) => it.find(ask, paths)));
  const variables = found.flatMap(({ env }) => Object.entries(env ?? {}));
  return {
    hosts: [...new Set(found.flatMap(({ urls }) => urls.flatMap((url) => hostOf(url) ?? [])))],
    env: Object.fromEntries(
      variables.flatMap(([name, url]) => (url ? [[name, url.replace(/\/\/[^/@,]*@/g, '//')]] : [])),
    ),
  };
}

/** A URL's host and port, as an allow-list entry. */
export function hostOf(url: string): string | undefined {
  if (!URL.canParse(url)) return undefined;
  const { hostname, port, protocol } = new URL(url);
  return hostSchema.safeParse(`${hostname}:${port || (protocol === 'http:' ? 80 : 443)}`).data;
}
