import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { isFile, namesIn } from '#main/system/files/folders.ts';
import type { Ecosystem, Selection } from './ecosystem.ts';
import { inThrowawayProject, type Host } from './host.ts';
import { isRustCrash } from './reports/crashes.ts';
import type { Collect } from './reports/format.ts';
import { rewriteProgram, teeToReport } from './shell.ts';

export const cargo: Ecosystem = {
  code: /\.rs$/,
  marker: /^Cargo\.toml$/,
  manifests: /(^|\/)Cargo\.toml$/,
  runs: /\bcargo\b/,

  async detect({ paths, read }) {
    if (!paths.includes('Cargo.toml')) return null;
    const manifest = await read('Cargo.toml');
    // Beside a root package, cargo leaves the members out unless it is told otherwise.
    const members =
      /^\s*\[workspace[.\]]/m.test(manifest) && !/^\s*default-members\b/m.test(manifest) ? ' --workspace' : '';
    const usesClippy = paths.some((path) => /^\.?clippy\.toml$/.test(path)) || manifest.includes('lints.clippy]');
    return {
      setup: 'cargo fetch',
      tests: [teeToReport(`cargo test --offline --no-fail-fast${members}`)],
      checks: usesClippy ? [`cargo clippy --offline${members} -- -D warnings`] : [],
      // Tests may be in any source file, and a run that finds none still passes.
      hasTests: true,
    };
  },

  narrow: (whole, selection) => rewriteProgram(whole, (command) => narrowToTargets(command, selection)),
  report: { looksLike: /^running \d+ tests?\r?$/m, read: readLibtest },

  async registry(host, _, inUse) {
    const known = indexesIn(process.env.CARGO_HOME ?? join(homedir(), '.cargo'));
    return { urls: known.length === 0 && inUse ? await host.remembered('cargo', () => fetchIndex(host)) : known };
  },
};

/** Cargo has no stable command for this, but it names each index that it has used after the index's host. */
function indexesIn(cargoHome: string): string[] {
  const indexes = join(cargoHome, 'registry', 'index');
  return namesIn(indexes).flatMap((name) => {
    const config = join(indexes, name, 'config.json');
    const download = /"dl":\s*"([^"{]+)/.exec(isFile(config) ? readFileSync(config, 'utf8') : '')?.[1];
    return download ? [`https://${name.replace(/-\w+$/, '')}`, download] : [];
  });
}

/** Has a cargo that has never fetched look one crate up. It downloads and builds nothing. */
function fetchIndex(host: Host): Promise<string[]> {
  const manifest =
    '[package]\nname = "probe"\nversion = "0.0.0"\n[lib]\npath = "lib.rs"\n[dependencies]\ncfg-if = "1"\n[workspace]\n';
  return inThrowawayProject({ 'Cargo.toml': manifest, 'lib.rs': '' }, async (cwd) => {
    const home = join(cwd, 'home');
    await host.ask('cargo', ['generate-lockfile'], {
      cwd,
      env: { CARGO_HOME: home, CARGO_NET_RETRY: '0', RUSTC: host.path('rustc') },
    });
    return indexesIn(home);
  });
}

async function narrowToTargets(command: string, { files, read }: Selection): Promise<string | null> {
  if (!/^cargo test( (--(offline|no-fail-fast|locked|frozen|release|all-features|features=\S+)))*$/.test(command))
    return null;
  // These tables can move a target, or turn it off.
  if (/^\[(workspace|\[test\])\]|^(autotests|test|doctest|path)\s*=/m.test(await read('Cargo.toml'))) return null;
  const targets = new Set<string>();
  for (const path of files.filter((it) => it.endsWith('.rs'))) {
    const name = /^tests\/(\w[\w-]*)(\/main)?\.rs$/.exec(path)?.[1];
    if (name) targets.add(`--test ${name}`);
    else if (!path.startsWith('src/')) return null;
    else {
      const [hasLibrary, text] = [(await read('src/lib.rs')) !== '', await read(path)];
      const hasExamples = hasLibrary && /```|~~~/.test(text);
      // Cargo runs doctests only alone, or with everything.
      if (hasExamples) targets.add('--doc');
      if (!hasExamples || /#\[.*test/.test(text)) targets.add(hasLibrary ? '--lib --bins' : '--bins');
    }
  }
  if (targets.size === 0 || (targets.has('--doc') && targets.size > 1)) return null;
  return [command, ...targets].join(' ');
}

function readLibtest(text: string, collect: Collect): void {
  const details = new Map<string, string>();
  for (const section of text.split(/^(?=---- |failures:)/m)) {
    const name = /^---- (.+) stdout ----/.exec(section)?.[1];
    if (name) details.set(name, section);
  }
  for (const [, name = '', word] of text.matchAll(/^test (.+?) \.\.\. (ok|FAILED|ignored)\b/gm)) {
    const detail = details.get(name.replace(/ - (should panic|compile)$/, '')) ?? '';
    const failure = word === 'FAILED' && isRustCrash(detail) ? 'crashed' : 'failed';
    // A doctest is named after its line, which any edit above it moves.
    collect(
      name.replace(/ \(line \d+\)/, ''),
      word === 'ok' ? 'passed' : word === 'FAILED' ? failure : 'skipped',
      detail,
    );
  }
}
