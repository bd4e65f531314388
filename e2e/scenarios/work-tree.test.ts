import fc from 'fast-check';
import { execFileSync } from 'node:child_process';
import { lstatSync, mkdirSync, readFileSync, readlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { openSandbox } from '#main/system/sandbox/native.ts';
import { ensureClone } from '#main/runtime/workspace/clone.ts';
import { numberedWorkspace } from '#main/runtime/workspace/layout.ts';
import { WorkTree } from '#main/runtime/workspace/work-tree.ts';
import { quickProject } from '../support/repositories.ts';

const paths = ['a', 'a/b', 'a/b/c', 'src', 'src/zero.js', '-odd name', 'new/deep/file'];
const commit = 'git -C "./$1" -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m A';
const moves = {
  write: 'rm -rf "./$1"; echo "$2" >"./$1"',
  remove: 'rm -rf "./$1"',
  link: 'rm -rf "./$1"; ln -s "nowhere-$2" "./$1"',
  emptyRepository: '[ -d "./$1" ] || rm -f "./$1"; git init -q "./$1"',
  repository: `[ -d "./$1" ] || rm -f "./$1"; git init -q "./$1"; ${commit}`,
};
const move = fc.tuple(fc.constantFrom('write', 'write', ...Object.keys(moves)), fc.constantFrom(...paths), fc.nat(9));
const round = fc.record({ made: fc.array(move, { maxLength: 2 }), by: fc.constantFrom('turn', 'gate', 'commit') });

test(
  'whatever is done to the files, a snapshot holds just them, and no nested repository goes unseen',
  { tags: 'slow' },
  async () => {
    await using project = quickProject();
    const workspace = numberedWorkspace(project.repo, 1);
    const { tree: top, gitDir } = workspace;
    mkdirSync(dirname(gitDir), { recursive: true });
    await ensureClone(workspace);
    await using sandbox = await openSandbox();
    const gitFeatures = { gitLfs: null, lfsStores: [], submoduleNames: null, unconverted: [] };
    await using workTree = new WorkTree(sandbox, workspace, gitFeatures);
    const git = (...args: string[]) => project.git(`--git-dir=${gitDir}`, ...args);
    const base = git('rev-parse', 'HEAD^{tree}');

    const find = (tests: string) =>
      execFileSync('find', `. ${tests} -printf %P\\n`.split(' '), { cwd: top, encoding: 'utf8' })
        .split('\n')
        .filter(Boolean);
    const repositories = () => find('-mindepth 2 -name .git');
    const files = () => find('-name .git -prune -o ! -type d').toSorted();
    const content = (path: string) =>
      lstatSync(join(top, path)).isFile()
        ? readFileSync(join(top, path), 'utf8').trimEnd()
        : readlinkSync(join(top, path));
    const make = ([name, path, number]) => {
      for (let above = dirname(path); above !== '.'; above = dirname(above))
        execFileSync('bash', ['-c', '[ -d "$1" ] || rm -f "$1" 2>/dev/null || true', 'bash', join(top, above)]);
      mkdirSync(join(top, dirname(path)), { recursive: true });
      execFileSync('bash', ['-c', moves[name], 'bash', path, String(number)], { cwd: top, env: project.env });
    };

    await fc.assert(
      fc.asyncProperty(fc.array(round, { minLength: 2, maxLength: 5 }), async (rounds) => {
        await workTree.scrub(base, { ignored: true });
        for (const { made, by } of rounds) {
          workTree.markDirty();
          made.forEach(make);
          let tree = await (by === 'gate' ? workTree.recheck() : workTree.snapshot());
          expect(git('ls-tree', '-r', tree)).not.toMatch(/^160000/m);
          const planted = repositories();
          const found = by === 'gate' ? null : await workTree.nestedRepositories(tree);
          // One that a folder gains just as it loses its last file holds no work, and waits for the next snapshot.
          const holdsWork = planted.some((it) => files().some((path) => path.startsWith(`${dirname(it)}/`)));
          if (found?.length === 0 && !holdsWork)
            found.push(...(await workTree.nestedRepositories(await workTree.snapshot())));
          expect(found?.length > 0).toBe(by !== 'gate' && planted.length > 0);
          if (planted.length > 0) continue;
          if (by === 'commit') tree = await workTree.checkoutWith(tree, 'a/b', 'ticked\n');
          expect(git('ls-tree', '-r', '--name-only', tree).split('\n').toSorted()).toEqual(files());
          for (const path of files().filter((it) => paths.includes(it)))
            expect(git('cat-file', 'blob', `${tree}:${path}`)).toBe(content(path));
        }
      }),
      { seed: 1, numRuns: 30 },
    );
  },
);
