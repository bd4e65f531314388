/**
 * A program that stands between Codex's adapter and Codex, and changes two things that the adapter has no setting for.
 * Codex's own sandbox cannot start inside Belay's, so it is told that it has one already, and to ask first. And a
 * denial refuses the one call, where the adapter would end the turn with the calls that the user had allowed.
 */
export function codexRelay(adapter: string): string {
  return `#!/usr/bin/env node
const codex = require('node:module').createRequire(${JSON.stringify(adapter)}).resolve('@openai/codex/bin/codex.js');
const child = require('node:child_process').spawn(process.execPath, [codex, ...process.argv.slice(2)], { stdio: ['pipe', 1, 2] });
child.on('exit', (code) => process.exit(code ?? 1));
const lines = require('node:readline').createInterface({ input: process.stdin }).on('close', () => child.stdin.end());
lines.on('line', (line) => {
  const message = JSON.parse(line);
  const { params, result } = message;
  if (params?.sandboxPolicy) {
    params.sandboxPolicy = { type: 'externalSandbox', networkAccess: 'restricted' };
    params.approvalPolicy = 'untrusted';
    params.approvalsReviewer = 'user';
  }
  if (result?.decision === 'cancel') result.decision = 'decline';
  child.stdin.write(JSON.stringify(message) + '\\n');
});
`;
}
