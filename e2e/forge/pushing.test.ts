import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { request as httpRequest } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { serve } from '../support/loopback.ts';
import { readLines } from '../support/project.ts';
import { honest, sourceFor } from '../support/starter-files.ts';
import { branch, finished, gitea, refusal } from './stage.ts';

test('a secret, a skipped filter and the user’s own unpushed commits each stop the push', async () => {
  await using project = await gitea.project();
  project.commit({ 'private.txt': 'Not pushed yet\n' });
  project.script(honest(1, 'one'));
  const { id } = (await project.run()).json;
  const pr = (...args: string[]) => project.belay('pr', id, ...args);
  expect(await pr()).toMatchObject(refusal('unpushed_base', '1 commit of yours'));
  const base = project.git('rev-parse', 'trunk');
  project.git('reset', '--quiet', '--hard', 'trunk~');
  expect(await pr('--with-base-commits', '--override', 'I insist')).toMatchObject(
    refusal('conflict', 'git rebase --onto'),
  );
  project.git('reset', '--quiet', '--hard', base);

  project.commit({ '.gitattributes': 'src/one.js filter=git-crypt\n' });
  project.git('switch', '--quiet', branch);
  const secret = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
  project.commit({ 'key.txt': secret });
  project.commit({ 'key.txt': null });
  const { error } = (await pr('--with-base-commits')).json;
  expect(error).toMatchObject({
    code: 'unsafe_to_push',
    message: expect.stringMatching(/key.txt in commit[^]*src\/one.js.*git-crypt filter/),
  });
  expect([error.message.includes(secret), project.tipOnForge(branch)]).toEqual([false, '']);
  const { json } = await pr('--with-base-commits', '--override', 'A made-up key');
  expect(readLines(json.ledger).find(({ type }) => type === 'push_intended').override).toBe('A made-up key');
});

test('an expired token, a protected branch and a lost connection are explained, and nothing is done twice', async () => {
  await using project = await finished();
  project.env.FORGE_TOKEN = 'expired-0123456789';
  expect(await project.pr()).toMatchObject({
    exitCode: 4,
    ...refusal('forge', 'Put a current token in the variable FORGE_TOKEN'),
  });
  project.env.FORGE_TOKEN = '';
  expect(await project.pr()).toMatchObject(refusal('forge', 'no token'));
  project.env.FORGE_TOKEN = gitea.tokens.owner;
  await gitea.owner('POST', `${project.api}/branch_protections`, { rule_name: 'autodev/*' });
  expect(await project.pr()).toMatchObject(refusal('forge', `${branch} is protected`));
  await gitea.owner('DELETE', `${project.api}/branch_protections/autodev%2F*`);

  // Gitea does what it is asked, and the connection fails from its answer on.
  let cutAt: RegExp | null;
  let isDown = false;
  using line = await serve((request, response, body) => {
    if (isDown) return response.destroy();
    const { method, url, headers } = request;
    httpRequest(gitea.url + url, { method, headers }, (answer) => {
      if (answer.statusCode < 300 && cutAt?.test(`${method} ${url}`))
        answer.resume().on('end', () => ((isDown = true), response.destroy()));
      else answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    }).end(body);
  });
  project.configure({ forges: { '127.0.0.1': { ...project.forges['127.0.0.1'], url: line.url } } });
  project.git('remote', 'set-url', 'origin', `${line.url}/${project.path}.git`);
  for (cutAt of [/^POST .*git-receive-pack/, /^POST .*pulls$/]) {
    isDown = false;
    expect(await project.pr()).toMatchObject(refusal('forge', 'Nothing is lost'));
  }
  [cutAt, isDown] = [null, false];
  expect((await project.pr()).json.pull_request.number).toBe(1);
  expect(await gitea.owner('GET', `${project.api}/pulls?state=all`)).toHaveLength(1);
  isDown = true;
  expect(await project.belay('status', project.campaign.id)).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('may be behind'),
  });
});

test('a host that a remote or an address names gets no token, and no request', async () => {
  await using project = await finished();
  using elsewhere = await serve((_, response) => response.writeHead(401, { 'www-authenticate': 'Basic' }).end());
  const url = `${elsewhere.url}/${project.path}`;
  expect(await project.belay('run', '--issue', `${url}/issues/1`)).toMatchObject(
    refusal('bad_settings', '[forges."127.0.0.1:'),
  );
  project.git('config', 'remote.origin.pushurl', url);
  project.git('config', '--unset', 'remote.origin.url');
  expect(await project.pr()).toMatchObject(refusal('bad_settings', 'has sent it nothing'));
  expect(elsewhere.requests).toEqual([]);

  project.git('config', '--unset', 'remote.origin.pushurl');
  project.git('config', 'remote.origin.url', `${gitea.url}/${project.path}`);
  project.git('config', `url.${elsewhere.url}.insteadOf`, gitea.url);
  expect(await project.pr()).toMatchObject(refusal('forge', 'could not sign in'));
  expect(elsewhere.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test.skipIf(!which.sync('ssh', { nothrow: true }))('a remote over SSH uses the user’s own key', async () => {
  await using project = await finished();
  const key = join(project.folder, 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  project.env.GIT_SSH_COMMAND = `ssh -F /dev/null -i ${key} -o BatchMode=yes -o StrictHostKeyChecking=accept-new -o UserKnownHostsFile=${key}.hosts`;
  project.git('remote', 'set-url', 'origin', `ssh://git@127.0.0.1:${gitea.sshPort}/${project.path}.git`);
  expect(await project.pr()).toMatchObject(refusal('forge', 'over SSH'));
  await gitea.owner('POST', 'user/keys', { title: 'Test', key: readFileSync(`${key}.pub`, 'utf8') });
  expect((await project.pr()).json.pull_request.state).toBe('open');
});

test.skipIf(!which.sync('git-lfs', { nothrow: true }))(
  'large files go with the branch, though no hook runs',
  async () => {
    await using project = await gitea.project({ '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n' });
    project.git('lfs', 'install', '--skip-repo');
    project.script({
      ...honest(1, 'one'),
      'green 1': { write: { 'src/one.js': sourceFor('one'), 'table.bin': 'Many numbers' } },
    });
    const { id } = (await project.run()).json;
    expect((await project.belay('pr', id)).json).toMatchObject({ pull_request: { state: 'open' } });
    project.colleague('fetch', '--quiet');
    project.colleague('checkout', '--quiet', branch);
    expect(project.read(join(project.folder, 'colleague/table.bin'))).toBe('Many numbers');
    project.colleague('lfs', 'install');
    project.colleaguePushes(branch, { 'more.bin': 'More numbers' });
    expect((await project.belay('pr', id)).json).toMatchObject({ pull_request: { state: 'open' } });
  },
);
