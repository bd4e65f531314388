import { unescape } from 'node:querystring';
import { shortestSecret } from './redact.ts';

// Settings mix secrets with values such as `localhost`. Blanking those would ruin every log, and refuse honest work.

const secretWord =
  /(key|token|secret|pass|password|passwd|passphrase|pwd|credential|salt|pepper)s?$|^(pw|pin|pat|auth|authorization|private|signature|cookie)$/;
/** The last word of a name that says what a thing is called or where it is, such as TOKEN_HEADER or KEY_FILE. */
const describingWord =
  /^(name|user|username|host|hostname|domain|region|zone|bucket|model|env|environment|mode|level|version|type|provider|driver|method|algorithm|header|prefix|issuer|audience|scopes?|file|path|dir|home|url|uri|endpoint|db|database|schema|queue|topic|image|tag|branch|sha|commit|email|from|title|lang|locale|tz|timezone|options|opts|flags|args|ttl|timeout)$/;
const commonValue =
  /^(password|passwd|secret|postgres|postgresql|mariadb|mongodb|rabbitmq|minioadmin|elastic|docker|default|example|testing|development|production|staging|localhost|enabled|disabled|required|optional|undefined|bearer|redacted|placeholder|change[-_ ]?(me|this|it)|your[-_ ][a-z_ -]+|[x*.]+|<.*>|\$\{.*\}|\$[A-Z_]+)$/i;
const ordinaryShape = [
  /^(~|\.{1,2}|[A-Za-z]:)?[\\/]/,
  /^[\w+.-]+@[\w.-]+\.[a-z]+$/i,
  /^([a-z0-9-]+\.)+[a-z]{2,}(:\d+)?$/,
  /^v?\d[\d.:/TZ+-]*$/,
];
const localHost = /^(localhost|127\.[\d.]+|\[::1\]|[^.]+)$/;

/** The parts of a named setting that are secret. With `onlyNamed`, looking random is not enough. */
export function secretsInSetting(name: string, written: string, onlyNamed = false): string[] {
  const value = written.trim();
  if (value.includes('PRIVATE KEY')) return linesOfPrivateKeys(value);
  if (/^[a-z][\w+.:-]*:\/\/\S+$/i.test(value)) return secretsInUrl(value);
  const words = name
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);
  if (words.includes('public') || words.includes('publishable')) return [];
  const describes = describingWord.test(words.at(-1) ?? '');
  if (!describes && words.some((word) => secretWord.test(word))) {
    const credential = /^(?:Bearer|Basic|Token) (\S+)$/i.exec(value)?.[1] ?? value;
    const isCount = /^\d{1,11}$/.test(credential) && !/^(pass|pin|pw)/.test(words.at(-1) ?? '');
    return isCount || !isDistinctive(credential) ? [] : credential.split(/\r?\n/).filter(isDistinctive);
  }
  // Such as Server=db;Password=…
  const inner = [...value.matchAll(/(?:^|[; ])-*(\w+)=([^; ]+)/g)].flatMap(([, key = '', part = '']) =>
    /^=*$/.test(part) ? [] : secretsInSetting(key, part, true),
  );
  if (inner.length > 0 || onlyNamed || describes || /\s/.test(value) || commonValue.test(value)) return inner;
  if (ordinaryShape.some((shape) => shape.test(value)) && !looksRandom(value.replaceAll('/', ''), 30)) return [];
  const isMixed = /\d/.test(value) && /[a-z]/i.test(value);
  return value.length >= (isMixed ? 12 : 16) ? [value] : [];
}

/** Whether it can be told from the words and numbers that any text has. */
function isDistinctive(value: string): boolean {
  if (commonValue.test(value) || /^(~|\.{1,2})?(\/[a-z._-]+)+$/.test(value)) return false;
  return value.length >= (/^([a-z]+|[\d.]+|\d+[a-z]+)$/i.test(value) ? 8 : shortestSecret);
}

function looksRandom(text: string, least = 16): boolean {
  return /^[\w+=:-]+$/.test(text) && text.length >= least && (text.match(/[a-z]\d|\d[a-z]/gi)?.length ?? 0) >= 3;
}

/** A URL that holds a credential, and that credential alone. */
export function secretsInUrl(url: string): string[] {
  const [, user = '', password = '', host = '', rest = ''] =
    /:\/\/(?:([^:@/]*)(?::([^/]*))?@)?(\[.*?\]|[^:/?#]*)(.*)/.exec(url) ?? [];
  const [path = '', query = ''] = rest.split('?');
  const isHook = /hook/i.test(host + path);
  const parts = [
    ...(isDistinctive(password) && password !== user ? [password, unescape(password)] : []),
    ...[user, ...path.split('/')].filter((part) => looksRandom(part)),
    ...path
      .split('/')
      .slice(-1)
      .filter((part) => isHook && part.length >= 20),
    ...[...new URLSearchParams(query)].flatMap(([key, value]) =>
      secretsInSetting(key.replace(/^sig$/, 'key'), value, true),
    ),
  ];
  const opensRemoteHost = password !== '' && !/^[$<{]/.test(password) && !localHost.test(host);
  return parts.length > 0 || opensRemoteHost ? [url, ...parts] : [];
}

/** Line by line, since a key is broken into lines in many ways. Every OpenSSH key begins with the same one. */
export function linesOfPrivateKeys(text: string): string[] {
  return [...text.matchAll(/-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----([^]*?)(?:-----END|$)/g)].flatMap(
    ([, body = '']) =>
      body.split(/\s+|\\[rn]/).filter((line) => /^[\w+/=]{24,}$/.test(line) && !line.startsWith('b3BlbnNzaC1rZXktdjE')),
  );
}
