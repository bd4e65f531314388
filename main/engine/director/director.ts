import type { Clock } from '#main/system/platform/clock.ts';
import { rowRedactor } from '#main/system/secrets/rows.ts';
import { LaneLedger } from '#main/system/store/lane-ledger.ts';
import type { Ledger } from '#main/system/store/ledger.ts';
import { stopAgents } from './agent-pool.ts';
import { SharedBudget } from './budget.ts';
import type { Context } from './context.ts';
import { endCampaign } from './ending.ts';
import type { Mode } from './mode.ts';
import type { LaneSource, LaneTools } from './open-lane.ts';
import { Scheduler } from './scheduler.ts';
import { SleepWatch } from './sleep.ts';

/** The director reaches the world only through these, so a test can give it ones that live in memory. The tools are the first lane's. */
export interface DirectorOptions extends LaneTools {
  mode: Mode;
  ledger: Ledger;
  lanes?: LaneSource;
  clock: Clock;
  stop: AbortSignal;
}

/** Runs a campaign until it needs a person. */
export async function direct(options: DirectorOptions): Promise<void> {
  const { mode, ledger, workspace: home, lanes: source, clock, stop: userStop } = options;
  ledger.redact = rowRedactor(home.spellings);
  using sleep = new SleepWatch(new LaneLedger(ledger), clock);
  const budget = new SharedBudget(ledger.state);
  const scheduler = new Scheduler(ledger, { mode, home, source, budget, clock, sleep, userStop });
  const first = scheduler.lanes[0].equip(options);
  const opened = (): Context[] => scheduler.lanes.flatMap(({ context }) => context ?? []);
  try {
    if (!home.takeBack) await first.checkout.follow();
    const ending = await scheduler.run();
    if (ending) await endCampaign([first, ...opened().slice(1)], ledger, ending);
  } finally {
    await Promise.all(opened().map((context) => stopAgents(context)));
  }
}
