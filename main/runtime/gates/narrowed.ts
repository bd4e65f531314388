import { parseNodeManifest } from '#main/system/settings/detect.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import type { WorkspaceGit } from '../workspace/workspace-git.ts';

// These runners keep test files apart, so one that fails alone fails in the suite. With only flags after them, a path
// picks from the suite, and adds nothing to it.
const flags = String.raw`( --?[\w-]+(=[\w./:-]+)?)*`;
const filtersSuite = new RegExp(`(^|&& )(vitest( run)?|jest)${flags}$`);
const nodeRunner = new RegExp(`(^|&& )node${flags} --test${flags}$`);
// Node runs whatever file it is handed, so it gets only those that it would find by itself.
const foundByNode = /(^|\/)(test\/.+|test(-[^/]+)?|[^/]+[._-]test)\.[cm]?js$/;
const plainPath = /^\w[\w./-]*$/;
const mostFiles = 50;

/** The test command for just these test files. Null unless Belay chose that command, and knows its runner. */
export async function narrowedTest(
  { settings, reference, head }: Pick<CampaignState, 'settings' | 'reference' | 'head'>,
  git: Pick<WorkspaceGit, 'read'>,
  testFiles: readonly string[],
): Promise<string | null> {
  const test = settings.commands.test === null && reference?.commands.test;
  if (!test || !/(^|" )(npm|pnpm|yarn) test($| --)/.test(test) || /--workspaces|\|/.test(test)) return null;
  const script = parseNodeManifest(await git.read(`${head.tree}:package.json`)).scripts.test?.trim() ?? '';
  const isNode = nodeRunner.test(script);
  if (!isNode && !filtersSuite.test(script)) return null;
  const paths = testFiles.filter((path) => plainPath.test(path) && (!isNode || foundByNode.test(path)));
  if (paths.length === 0 || paths.length > mostFiles) return null;
  return [test, ...(/\bnpm test$/.test(test) ? ['--'] : []), ...paths].join(' ');
}
