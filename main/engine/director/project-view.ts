import type { CampaignState } from '#shared/ledger/state.ts';
import { addedGatesOnWork } from '#shared/policy/project-gates.ts';
import { formatDuration, listSome } from '#shared/text.ts';

/** What every prompt says about how the project is judged. */
export function projectView({ reference, verdicts, settings, start }: CampaignState): Record<string, unknown> {
  const testsMs = verdicts.baseline?.facts.tests_ms;
  const excused = verdicts.baseline?.tests?.failing ?? [];
  return {
    commands: reference?.commands,
    folder: settings.folder,
    services: Object.entries(settings.services ?? {}).map(([name, { command }]) => ({ name, command })),
    suiteTime: testsMs !== undefined && formatDuration(Math.max(testsMs, 1000)),
    testFiles: settings.test_files.map((pattern) => `\`${pattern}\``).join(', '),
    addedGates: addedGatesOnWork(start.pack),
    // The packs do not name the program that runs them.
    variables: { seed: '$BELAY_SEED', changed: '$BELAY_CHANGED' },
    excused: listSome(excused, 20),
  };
}
