import { readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { limits } from '#shared/limits.ts';
import type { Grants } from '#shared/schemas/settings.ts';
import { parseJson } from '#shared/text.ts';
import { foldersWithSettings, loadSettings } from '../settings/load.ts';
import { grantedPaths } from './granted-paths.ts';
import { allSpellings, type Secret } from './redact.ts';
import { linesOfPrivateKeys, secretsInSetting, secretsInUrl } from './values.ts';

/** The files of the user's checkout that `copy` names, each once, however many links lead to it. */
function grantedFiles(repo: string, { copy }: Pick<Grants, 'copy'>): string[] {
  const followed = new Set<string>();
  const wasFollowed = (target: string): boolean => followed.has(target) || !followed.add(target);
  return grantedPaths(repo, copy, wasFollowed).flatMap(({ path, linkTo }) => (linkTo === undefined ? path : []));
}

/** The secrets among what the user has granted with `env` and `copy`. */
export function grantedSecrets(repo: string, grants: Pick<Grants, 'copy' | 'env'>): Secret[] {
  const all = [
    ...grants.env.flatMap((name) => inVariable(name, process.env[name] ?? '')),
    ...grantedFiles(repo, grants)
      .filter((path) => statSync(join(repo, path)).size <= limits.secretFileBytes)
      .flatMap((path) => secretsInFile(path, readFileSync(join(repo, path)))),
  ];
  const seen = new Set<Secret['value']>();
  return all.filter(({ value }) => !seen.has(value) && seen.add(value));
}

/** For work that opens no workspace. Settings that cannot be read must not keep a person from stopping or reviewing. */
export function projectSecrets(repo: string): Secret[] {
  try {
    return ['', ...foldersWithSettings(repo)].flatMap((folder) =>
      grantedSecrets(repo, loadSettings(repo, folder).grants),
    );
  } catch {
    return [];
  }
}

export const projectSpellings = (repo: string): string[] => allSpellings(projectSecrets(repo));

function inVariable(name: string, text: string): Secret[] {
  const inner = /^\s*[{[]/.test(text) ? settingsIn(text).flatMap(([key, it]) => secretsInSetting(key, it, true)) : [];
  return [...secretsInSetting(name, text), ...inner].map((value) => ({ name, value }));
}

const keyStore = /\.(p12|pfx|jks|keystore|der|key|gpg)$/i;
const dotenv = /(^|[._-])env(rc)?($|[._-])|\.vars$|secret|credential/i;
const sourceCode = /\.([cm]?[jt]sx?|py|rb|go|rs|java|php)$/;

export function secretsInFile(path: string, bytes: Buffer): Secret[] {
  const isUtf16 = bytes[0] === 0xff && bytes[1] === 0xfe;
  if (!isUtf16 && bytes.includes(0))
    return keyStore.test(path) && bytes.length >= 16 ? [{ name: path, value: bytes.subarray(-48) }] : [];
  const text = new TextDecoder(isUtf16 ? 'utf-16le' : 'utf-8').decode(bytes);
  // Data is full of ids that look random, and that a test may well mention.
  const onlyNamed = !dotenv.test(basename(path));
  const named = settingsIn(text, sourceCode.test(path)).flatMap(([key, written]) =>
    secretsInSetting(key, written, onlyNamed).map((value) => ({ name: `${key} in ${path}`, value })),
  );
  const urls = [...text.matchAll(/(?<![\w+.-])[a-z][\w+.-]{0,30}:\/\/[^\s"'@/]+@[^\s"']+/gi)];
  const others = [
    ...linesOfPrivateKeys(text),
    ...urls.flatMap(([url]) => secretsInUrl(url)),
    ...[...text.matchAll(/(?:^|\s)password[ \t]+(\S+)/g)].flatMap(([, it = '']) =>
      path.endsWith('netrc') ? secretsInSetting('password', it) : [],
    ),
    // A file that is one token and nothing else.
    ...(/^[^\s=:]+=*$/.test(text.trim()) ? secretsInSetting(basename(path).replace(/\.txt$/, ''), text) : []),
  ];
  return [...named, ...others.map((value) => ({ name: path, value }))];
}

const setting =
  /(?<![\w.-])([\w.-]{1,100})(["']?)[ \t]*(?:=>|=|:(?!\/\/))[ \t]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|(?<!["'][ \t]*:[ \t]*)([^\s{[][^\r\n]*))/g;

/**
 * The names and values in dotenv, INI, TOML, YAML, JSON or properties. A parser for each would drop what still counts
 * here: a value that is commented out or overridden, and all of a file that has a mistake in it.
 */
function settingsIn(text: string, onlyQuoted = false): [string, string][] {
  return [...text.matchAll(setting)].flatMap(([, name = '', , double, single, bare = '']): [string, string][] => {
    const unescaped = double === undefined ? undefined : (parseJson(`"${double}"`) as string | undefined);
    const values = [unescaped, double, single, onlyQuoted ? '' : bare.replace(/\s+#.*/, '')];
    return [...new Set(values)].flatMap((value): [string, string][] => (value ? [[name, value]] : []));
  });
}
