import { writeFileSync } from 'node:fs';
import { git } from '../git/git.ts';
import { writeFailureReport } from '../reports/failure.ts';
import { shelve } from './commits.ts';
import type { Context } from './context.ts';
import type { Ending } from './mode.ts';

export async function endCampaign(context: Context, ending: Ending): Promise<void> {
  const { mode, ledger, agent } = context;
  await agent.stop();
  // Whatever ended the campaign may defeat this too, and the ending must still be recorded.
  const settled = await settleWorkspace(context).then(
    () => true,
    () => false,
  );
  let report: string | null = null;
  if (ending.status === 'ready') {
    report = ledger.files.closingReport;
    writeFileSync(report, mode.closingReport(ledger.state));
  } else if (ending.status === 'gave_up') {
    report = writeFailureReport(ledger.files, ledger.state, mode.progress(ledger.state), ending);
  }
  ledger.append({ type: 'ended', ...ending, report, settled });
}

/** Leaves the work in progress in the work tree, and a copy of the branch that survives the workspace's deletion. */
async function settleWorkspace(context: Context): Promise<void> {
  const { ledger, site } = context;
  const { tree, head, start } = ledger.state;
  await site.workTree.checkout(tree);
  const unfinished = await shelve(context, tree, 'unfinished');
  const refs = [
    ...(head.commit === start.base_commit ? [] : [`refs/heads/${start.branch}`]),
    ...(unfinished ? [unfinished] : []),
  ];
  if (refs.length > 0)
    await git(site.workspace.gitDir, [
      'bundle',
      'create',
      '--progress',
      ledger.files.bundle,
      ...refs,
      `^${start.base_commit}`,
    ]);
}
