import { autodev } from '#main/engine/modes/autodev/index.ts';
import { openWorkspace } from '#main/runtime/workspace/open.ts';
import { admit } from '#main/services/runner/admission.ts';
import { begin } from '#main/services/runner/begin.ts';
import { resolveBase } from '#main/system/git/repository.ts';
import { loadPack } from '#main/system/protocol/gate-packs.ts';
import { loadSettings } from '#main/system/settings/load.ts';
import { failcountSignal, freshFailcount, greenFailed } from '#shared/policy/failcount.ts';
import { resolveSettings } from '#shared/schemas/settings.ts';
import { Project } from '../support/project.ts';
import { planOf } from '../support/starter-files.ts';
import { median, timed, underBudget } from './rows.ts';

export async function failcount() {
  const thresholds = { ...resolveSettings().failcount, green_phase_threshold: Infinity, no_progress_minutes: Infinity };
  const checks = 1_000_000;
  let state = freshFailcount(0);
  const total = await timed(() => {
    for (let now = 0; now < checks && !failcountSignal(state, thresholds, now); now++)
      state = greenFailed(state, now % 7, now);
  });
  return [underBudget('One failcount update and check', total / checks, 1)];
}

export async function warmStart() {
  const files = Object.fromEntries(
    Array.from({ length: 5000 }, (_, index) => [`lib/${index % 100}/${index}.js`, `export default ${index};\n`]),
  );
  await using project = new Project(files);
  const outer = { ...process.env };
  Object.assign(process.env, project.env);
  const { repo } = project;
  const times: number[] = [];
  {
    const settings = loadSettings(repo);
    await using workspace = await openWorkspace({ repo, project: settings, commit: (await resolveBase(repo)).commit });
    // The first round fills the workspace, and is not counted.
    for (let round = 0; round < 6; round++) {
      project.commit({
        [`conductor/tracks/t${round}/plan.md`]: planOf('Add one'),
        [`conductor/tracks/t${round}/spec.md`]: 'A spec.',
      });
      const start = async () => {
        using admission = await admit(autodev, { repo, mode: 'autodev', track: `t${round}` });
        const setup = { agent: { name: 'none', model: null, payer: 'nobody' }, settings: settings.settings };
        using _ledger = await begin(workspace, {
          ...setup,
          mode: 'autodev',
          pack: loadPack('autodev'),
          base: await resolveBase(repo),
          campaign: admission.fresh,
        });
      };
      times.push(await timed(start));
    }
  }
  Object.assign(process.env, outer);
  return [underBudget('Spec, branch and first state, in a warm workspace of 5,000 files', median(times.slice(1)), 500)];
}
