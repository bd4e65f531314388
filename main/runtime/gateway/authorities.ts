import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import tls from 'node:tls';
import { isFile, namesIn } from '#main/system/files/folders.ts';

const variables = [
  'NODE_EXTRA_CA_CERTS',
  'SSL_CERT_FILE',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
  'CODEX_CA_CERTIFICATE',
];
const systemBundles = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

/**
 * Every certificate authority that one of the agents would trust. Node alone reads one of these variables, and only as
 * it starts, which is before the window has the shell's environment.
 */
export function trustedAuthorities(): tls.SecureContext {
  const folders = process.env.SSL_CERT_DIR?.split(delimiter).filter(Boolean) ?? [];
  const files = [
    ...variables.flatMap((name) => process.env[name] ?? []),
    ...folders.flatMap((folder) => namesIn(folder).map((name) => join(folder, name))),
    ...systemBundles,
  ];
  // Node 22.15 and later can read the stores of macOS and Windows.
  const { getCACertificates } = tls as { getCACertificates?: (store: 'system') => string[] };
  const bundles = [
    ...tls.rootCertificates,
    ...(getCACertificates?.('system') ?? []),
    ...files.filter(isFile).map(readOrSkip),
  ];
  const each = bundles
    .join('\n')
    .replaceAll('\r', '')
    .match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
  return tls.createSecureContext({ ca: [...new Set(each)] });
}

function readOrSkip(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
