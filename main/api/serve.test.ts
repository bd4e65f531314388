import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { contract } from '#shared/api/contract.ts';
import type { Host } from './host.ts';
import { serveApi } from './serve.ts';

const host: Host = { signal: new AbortController().signal, storedKeys: () => ({}), emit() {} };

function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'belay-serve-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test.each(Object.keys(contract.terminal))(
  'terminal.%s is refused to a host that did not ask for it',
  async (method) => {
    const folder = scratchFolder();
    // Valid for every call, so that only the host can be the reason.
    const input = {
      repo: folder,
      // For packs, a place to write. For a project, the top.
      folder: method === 'deployPacks' ? folder : '',
      mode: 'autodev',
      agent: 'none',
      plan: 'a',
      file: 'a',
      tracks: [],
      command: [],
      args: [],
    };
    expect(await serveApi(host)('terminal', method, { ...input, terminal: true })).toEqual({
      problem: { code: 'usage', message: `terminal.${method} needs the command line.` },
    });
  },
);
