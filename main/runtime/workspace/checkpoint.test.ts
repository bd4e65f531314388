import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Checkpoint } from './checkpoint.ts';
import { removeFolder } from './disk.ts';
import { workingFolders, workspaceAt } from './layout.ts';

const paths = { tracked: new Set(['src/a.js']), submodules: [] };

function prepared() {
  const top = mkdtempSync(join(tmpdir(), 'belay-checkpoint-'));
  onTestFinished(() => removeFolder(top));
  const folders = workspaceAt(join(top, 'repo'), join(top, 'w'));
  for (const folder of workingFolders(folders)) mkdirSync(folder, { recursive: true });
  const env = {
    PATH: process.env.PATH,
    H: folders.home,
    S: folders.store,
    T: folders.scratch,
    O: join(top, 'outside'),
  };
  const sh = (script: string) =>
    execFileSync('bash', ['--norc', '-ec', script], { cwd: folders.tree, env, encoding: 'latin1' });
  sh(`mkdir -p src deps/p $H/mod $O; echo a >src/a.js; echo p >$S/p; ln $S/p deps/p/i.js; ln -s p/i.js deps/bin
      echo mine >$O/i.js; echo m >$H/mod/m; chmod 444 $H/mod/m; touch -d 2020-01-01 $S/p $H/mod/m; chmod 555 $H/mod`);
  const picture = () =>
    sh(`find . $H $S $T $O -printf '%p %y %m %l\\n' -type f -printf '%p %Ts\\n' -exec cksum {} + | sort`);
  return { folders, sh, picture };
}

const onLinux = process.platform === 'linux';

test.runIf(onLinux).for([
  ['new files', 'mkdir -p $H/.cache/x new/.git; echo 1 | tee $H/.cache/x/y $T/t $S/s deps/p/n src/n new/.git/HEAD'],
  ['a change that keeps the size and the time', 'echo q >deps/p/i.js; touch -d 2020-01-01 deps/p/i.js'],
  ['deletions', 'chmod 755 $H/mod; rm -rf deps $H/mod $S/p'],
  ['a rename', 'mv deps/p deps/q'],
  ['locked folders', 'mkdir -p $H/a/b; touch $H/a/b/c; chmod 0 $H/a/b $H/a deps $S/p'],
  ['a link in place of a folder', 'rm -r deps/p; ln -s $O deps/p'],
  ['links in place of files', 'ln -sf $O/i.js deps/p/i.js; ln -sfn $O deps/bin; ln -s $O $H/out'],
  ['a folder in place of a file', 'rm $S/p; mkdir $S/p; touch $S/p/x'],
  ['odd names and a pipe', `touch $H/$'\\xff\\n' $H/__proto__; mkfifo $H/pipe`],
])('it takes back %s, again and again, and after a kill', async ([, script]) => {
  const { folders, sh, picture } = prepared();
  const before = picture();
  const checkpoint = new Checkpoint(folders);
  for (const killed of [false, false, true]) {
    await checkpoint.save(paths);
    sh(script);
    const restorer = killed ? new Checkpoint(folders) : checkpoint;
    expect(restorer.isOpen).toBe(true);
    await restorer.restore(paths);
    expect([picture(), restorer.isOpen]).toEqual([before, false]);
  }
});

test.runIf(onLinux)(
  'it leaves tracked files, keeps what was written between uses, and holds one copy of each file',
  async () => {
    const { folders, sh } = prepared();
    const checkpoint = new Checkpoint(folders);
    await checkpoint.save(paths);
    await checkpoint.restore(paths);
    sh('echo newer >$S/p');
    await checkpoint.save(paths);
    sh('echo b >src/a.js; rm $S/p');
    await checkpoint.restore(paths);
    expect(sh('cat src/a.js $S/p')).toBe('b\nnewer\n');
    expect(readdirSync(join(folders.checkpoint, 'files'))).toHaveLength(2);
  },
);
