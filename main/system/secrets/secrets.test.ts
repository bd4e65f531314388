import fc from 'fast-check';
import { generateKeyPairSync } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { secretsInFile } from './granted.ts';
import { allSpellings, redact, RedactingStream, redactTail, SecretFinder } from './redact.ts';
import { rowRedactor } from './rows.ts';
import { scanText } from './scanner.ts';
import { secretsInSetting } from './values.ts';

const valuesIn = (path: string, text: string | Buffer) =>
  secretsInFile(path, Buffer.from(text)).map(({ value }) => value);
const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const pem = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();

describe('what counts as a secret', () => {
  test.each([
    'DEBUG=true',
    'DB_HOST=localhost',
    'PORT=5432',
    'NODE_ENV=development',
    'AWS_REGION=eu-central-1',
    'MODEL=claude-sonnet-4-5-20250929',
    'GREETING=Welcome to the shop of 2030',
    'API_URL=https://api.example.com/v1/customers',
    'DATABASE_URL=postgres://postgres:postgres@localhost:5432/shop',
    'DB_PASSWORD=postgres',
    'API_KEY=your-api-key-here',
    'AUTH_ENABLED=false',
    'MAX_TOKENS=10000000',
    'TOKEN_HEADER=X-Access-Token',
    'SSL_KEY=/etc/ssl/server.key',
    'AUTHOR=Somebody',
    'ADMIN=admin@example.com',
    'UPSTREAM=db-1.internal.example.com',
    'JAVA_OPTS=-Xmx512m',
    'SECRET=',
  ])('%s is ordinary', (line) => expect(valuesIn('.env', line)).toEqual([]));

  test.each([
    ['DB_PASSWORD=hunter2', 'hunter2'],
    ['PGPASSWORD=swordfish', 'swordfish'],
    ['export API_KEY="a b#c 12345" # mine', 'a b#c 12345'],
    ["apiToken = 'abc-def-ghi'", 'abc-def-ghi'],
    ['# OLD_TOKEN=retired-123', 'retired-123'],
    ['\uFEFFTOKEN=first-line-1\r\nA=b\r\n', 'first-line-1'],
    ['ANYTHING=f3a9c1d07be24458', 'f3a9c1d07be24458'],
    ['AWS_SECRET_ACCESS_KEY=/Jalr7UtnFEMI/K7MDENG+bPxRf', '/Jalr7UtnFEMI/K7MDENG+bPxRf'],
    ['DATABASE_URL=postgres://app:p%40ss-w0rd@localhost/shop', 'p@ss-w0rd'],
    ['DATABASE_URL=postgres://app:pw@db.example.com/shop', 'postgres://app:pw@db.example.com/shop'],
    ['HOOK_URL=https://chat.example.com/services/T1/a1B2c3D4e5F6g7H8', 'a1B2c3D4e5F6g7H8'],
    ['FEED_URL=https://example.com/feed?page=1&token=abc-12345', 'abc-12345'],
    ['CONNECTION=Server=db;Password=Tr0ub4dor;Pooling=true', 'Tr0ub4dor'],
    ['AUTHORIZATION=Bearer abc.def.123', 'abc.def.123'],
  ])('%j holds %s', (line, value) => expect(valuesIn('.env', line)).toContain(value));

  test.each([
    ['config.json', '{"port":1,"db":{"id":"f3a9c1d07be24458","password":"a\\"b-12345"}}', 'a"b-12345'],
    ['database.yml', 'production:\n  adapter: postgresql\n  password: abc-12345\n', 'abc-12345'],
    ['.npmrc', '//registry.example.com/:_authToken=abc-12345\n', 'abc-12345'],
    ['.netrc', 'machine example.com login me password abc-12345\n', 'abc-12345'],
    ['config/master.key', '0f1e2d3c4b5a69788796a5b4c3d2e1f0\n', '0f1e2d3c4b5a69788796a5b4c3d2e1f0'],
    ['certs/server.pem', pem, pem.split('\n')[2]],
    ['account.json', JSON.stringify({ private_key: pem }), pem.split('\n')[2]],
    ['.env', Buffer.from('\uFEFFTOKEN=abc-12345\r\n', 'utf16le'), 'abc-12345'],
  ])('%s is understood', (path, text, value) => {
    expect(valuesIn(path, text)).toContain(value);
    expect(valuesIn(path, text).join()).not.toMatch(/f3a9c1d07be24458|postgresql/);
  });

  test('a variable is judged as a line of a file is', () => {
    expect(secretsInSetting('GITHUB_SHA', 'f3a9c1d07be24458f3a9c1d07be24458f3a9c1d0')).toEqual([]);
    expect(secretsInSetting('SERVICE_TOKEN', 'abc-12345\n')).toEqual(['abc-12345']);
  });
});

describe('redaction', () => {
  const secret = { name: 'TOKEN', value: 'sé"cret>>>???-0123456789s' };
  const spellings = allSpellings([secret]);
  const finder = new SecretFinder([secret]);
  const find = (text: string) => finder.find(Buffer.from(text).toString('latin1'));

  test('a value is found and removed in base64, wherever it starts and however the lines are broken', () => {
    const encodings = [
      (bytes: Buffer) => bytes.toString('base64'),
      (bytes: Buffer) => bytes.toString('base64url'),
      (bytes: Buffer) => bytes.toString('base64').replace(/.{76}/g, '$&\n'),
      (bytes: Buffer) => bytes.toString('base64').replace(/.{64}/g, '$&\r\n    '),
    ];
    fc.assert(
      fc.property(fc.nat(130), fc.nat(5), fc.constantFrom(...encodings), (before, after, encode) => {
        const text = encode(Buffer.from('x'.repeat(before) + secret.value + 'y'.repeat(after)));
        expect(find(text)).toEqual([secret]);
        expect(redact(text, spellings)).toContain('[redacted]');
        expect(find(redact(text, spellings))).toEqual([]);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test('it is removed as JSON and URLs write it, and nothing else is', () => {
    const text = `${JSON.stringify(secret.value)} ?t=${encodeURIComponent(secret.value)} true\n`;
    expect(redact(text, spellings)).toBe('"[redacted]" ?t=[redacted] true\n');
  });

  test('no way of splitting a stream lets it through, or loses other text', () => {
    const text = `s ${secret.value}${secret.value} sé`;
    for (let first = 0; first <= text.length; first++)
      for (const second of [first, first + 1, first + 7]) {
        let heard = '';
        const stream = new RedactingStream(spellings, (piece) => (heard += piece));
        for (const piece of [text.slice(0, first), text.slice(first, second), text.slice(second)]) stream.write(piece);
        stream.end();
        expect(heard).toBe('s [redacted][redacted] sé');
      }
  });

  test('a tail that was cut inside it keeps none of it', () => {
    expect(redactTail(`${secret.value.slice(1)} and on`, spellings)).toBe(' and on');
  });

  test('a binary key store is known by its bytes', () => {
    const bytes = privateKey.export({ type: 'pkcs8', format: 'der' });
    const stores = new SecretFinder(secretsInFile('signing.der', bytes));
    for (const encoding of ['latin1', 'base64'] as const) expect(stores.find(bytes.toString(encoding))).toHaveLength(1);
  });
});

describe('the scanner', () => {
  const random = 'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6';
  test.each([
    ['github', `ghp_${random} // secretlint-disable-line`],
    ['aws', `AKIA${'Q7'.repeat(8)}`],
    ['stripe', `sk_${'live'}_${random}`],
    ['npm', `npm_${random}`],
    ['google', `AIza${random.slice(1)}`],
    ['model provider', `sk-or-v1-${random}`],
    ['database-connection-string', `postgres://app:${random}@db.example.com/shop`],
    ['privatekey', pem],
  ])('knows %s', async (kind, text) => {
    expect(await scanText('config.js', `const it = '${text}';`)).toContainEqual(expect.objectContaining({ kind }));
  });

  test('passes ordinary code', async () => {
    const code = `const token = process.env.TOKEN; account_id = 123456789012; sha = '${'f3a9'.repeat(10)}'`;
    expect(await scanText('config.js', code)).toEqual([]);
  });
});

test('the command that is shown as running holds no secret', () => {
  const row = { type: 'job_started', id: '1', subject: '1', tree: 'tree', command: 'bench --key s3cr3t-value' };
  expect(rowRedactor(['s3cr3t-value'])(row)).toEqual({ ...row, command: 'bench --key [redacted]' });
});
