import { signIn, signOut } from '#main/services/accounts/sign-in.ts';
import { runBatch } from '#main/services/batch/run-batch.ts';
import { createDemo } from '#main/services/demo/project.ts';
import { fileSeedFrom } from '#main/services/handoff/file-seed.ts';
import { execInSandbox } from '#main/services/project/exec.ts';
import { setUpProject } from '#main/services/project/setup.ts';
import { prove } from '#main/services/prove/prove.ts';
import { launchRunner } from '#main/services/runner/launch.ts';
import { runCampaign } from '#main/services/runner/run.ts';
import { stopOnSignals } from '#main/services/runner/signals.ts';
import { currentCampaign } from '#main/services/status/current.ts';
import { installed } from '#main/system/platform/installation.ts';
import { fromLaunchDirectory } from '#main/system/platform/launch-directory.ts';
import { findCampaign } from '#main/system/store/campaigns.ts';
import { findTrack } from '#main/system/tracks/find.ts';
import type { Handlers } from '#shared/api/contract.ts';
import { BelayError } from '#shared/errors.ts';
import type { Narration } from '#shared/wording/narration.ts';
import type { Host } from './host.ts';

export const handlers: Handlers<'terminal', Host> = {
  run: (request, host) =>
    runCampaign(request, {
      onRow: (row) => host.emit({ type: 'row', row }),
      onWarning: (text) => host.emit({ type: 'progress', id: request.repo, line: { tone: 'warning', text } }),
    }),

  async runDetached(request, host) {
    const id = await launchRunner(request, {
      until: 'admitted',
      onProgress: (line) => host.emit({ type: 'progress', id: request.repo, line }),
    });
    return currentCampaign(findCampaign(id));
  },

  runBatch: ({ tracks, detach, ...request }, host) =>
    runBatch(
      tracks.map((track) => ({ ...request, track })),
      {
        detach,
        onProgress: (id, line) => host.emit({ type: 'progress', id, line }),
        onGaveUp: (campaign) => host.emit({ type: 'campaign', campaign }),
      },
    ),

  createDemo: ({ mode }) => createDemo(mode),
  setUp: ({ repo, folder, dryRun }) => setUpProject(repo, dryRun, folder),
  async prove(request, host) {
    using stopper = stopOnSignals();
    const { signal } = stopper;
    const onProgress = (line: Narration): void => host.emit({ type: 'progress', id: request.repo, line });
    return await prove(request, { signal, onProgress }).catch((error: unknown) => {
      throw signal.aborted ? new BelayError('wrong_state', 'You stopped it.') : error;
    });
  },
  exec: ({ repo, folder, command }) => execInSandbox(repo, command, folder),
  signIn: ({ agent, args }) => signIn(agent, args),
  signOut: ({ agent }) => signOut(agent),
  readPlan: ({ repo, folder, plan }) => findTrack(repo ?? process.cwd(), plan, folder),
  fileSeed: ({ repo, file }) => fileSeedFrom(repo, fromLaunchDirectory(file)),

  // The packs' code is loaded on use, so that a campaign running in this process does not keep it in memory.
  async checkPacks({ packs, deployed }) {
    const { checkPacks } = await import('#main/services/packs/check.ts');
    return checkPacks({
      packs: packs && fromLaunchDirectory(packs),
      deployed: deployed && fromLaunchDirectory(deployed),
    });
  },

  async deployPacks({ folder, dryRun }) {
    const { deploy } = await import('#main/services/packs/deploy.ts');
    return deploy(installed('packs'), fromLaunchDirectory(folder), dryRun);
  },
};
