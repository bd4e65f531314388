import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findRegistries, pinTools } from './registries.ts';

/** A machine whose only tools are these shell scripts. */
function machine(scripts: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), 'belay-tools-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const name of ['CARGO_HOME', 'BELAY_HOME']) vi.stubEnv(name, folder);
  const programs: Record<string, string> = {};
  for (const [name, script] of Object.entries(scripts)) {
    writeFileSync((programs[name] = join(folder, name)), `#!/bin/sh\n${script}\n`);
    chmodSync(programs[name], 0o755);
  }
  return { read: [], path: [], env: {}, links: { ...programs }, standIns: {}, programs };
}

test.skipIf(process.platform === 'win32').for([
  [
    'uv.lock',
    'pyproject.toml',
    { python3: 'exit 1', uv: `echo '"https://index.example/simple" "https://files.example/a"' >uv.lock` },
  ],
  [
    'Cargo.lock',
    'Cargo.toml',
    {
      cargo: `d=$CARGO_HOME/registry/index/index.example-1f; mkdir -p "$d"; echo '{"dl": "https://files.example"}' >"$d/config.json"`,
    },
  ],
])('the registry for %s is found on a machine that has never used it', async ([lockfile, manifest, tools]) => {
  const { hosts } = await findRegistries(machine(tools), [lockfile, manifest]);
  expect(hosts).toEqual(expect.arrayContaining(['index.example:443', 'files.example:443']));
});

test.skipIf(process.platform === 'win32')(
  'a project that pins Yarn 4 gets it from corepack, in place of the link to Yarn 1',
  async () => {
    const toolchain = machine({ yarn: '', corepack: '' });
    await pinTools(toolchain, { paths: ['package.json'], read: async () => '{"packageManager": "yarn@4.4.1"}' });
    expect([toolchain.links.yarn, toolchain.standIns]).toEqual([undefined, { yarn: 'exec corepack yarn "$@"' }]);
  },
);
