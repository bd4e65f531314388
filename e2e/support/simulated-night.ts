// Plays the real decision rule against seeded, made-up measurements whose true gains are known.
import jStat from 'jstat';
import { nextInContest, noiseOrder } from '#main/engine/modes/autoresearch/schedule.ts';
import { researchDefaults } from '#shared/autoresearch/defaults.ts';

/** Noise with a standard deviation of 1, from a uniform source. Drift is in deviations, by measurement. */
export const worlds = {
  normal: (uniform) => () => jStat.normal.inv(uniform(), 0, 1),
  'heavy-tailed': (uniform) => () => jStat.studentt.inv(uniform(), 3) / Math.sqrt(3),
  drifting(uniform) {
    const phase = uniform() * 2 * Math.PI;
    let time = 0;
    return () => jStat.normal.inv(uniform(), 0, 1) + 3 * Math.sin(phase + (2 * Math.PI * time++) / 150);
  },
};

const usual = {
  repeats: researchDefaults.repeats,
  experiments: 50,
  lanes: 1,
  /** Each node of a cluster is five deviations faster than the one before it. */
  nodes: 0,
  /** The chance that an allocation is lost before a measurement. */
  preemption: 0.05,
};

function seeded(seed: number) {
  return () => ((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) + 0.5) / 2 ** 32;
}

function night(noise: () => number, uniform: () => number, gains: number[], settings: typeof usual) {
  const { repeats, experiments, lanes, nodes, preemption } = settings;
  const rule = { direction: 'higher', repeats, experiments } as const;
  // A tree's name is its true score, and then what tells it from the others.
  const taken = [];
  const take = (order, lane) => {
    if (nodes > 0 && (!lane.slurm || uniform() < preemption))
      lane.slurm = { job: String(taken.length), node: String(Math.floor(uniform() * nodes)) };
    const value = parseFloat(order.tree) + noise() + 5 * Number(lane.slurm?.node ?? 0);
    taken.push({ ...order, seed: 0, value, slurm: lane.slurm });
  };
  let incumbent = '0 base';
  for (let order, lane = {}; (order = noiseOrder(taken, incumbent, 0, rule));) take(order, lane);
  const atBaseline = taken.length;
  const kept = gains.map(() => false);
  const waiting = gains.map((_, index) => ({ index }));
  // The lanes take turns at measuring, and each always tries its change on the newest incumbent.
  for (const busy = waiting.splice(0, lanes); busy.length > 0;) {
    const lane = busy.shift();
    const candidate = `${parseFloat(incumbent) + gains[lane.index]} try ${lane.index} on ${incumbent.length}`;
    const next = nextInContest(taken, { experiment: lane.index + 1, incumbent, candidate }, rule);
    if (typeof next !== 'string') take(next, lane);
    if (next === 'keep') [incumbent, kept[lane.index]] = [candidate, true];
    busy.push(...(typeof next === 'string' ? waiting.splice(0, 1) : [lane]));
  }
  return { kept, measurements: taken.length - atBaseline };
}

/** Over many nights: with no true gain, and with one of `gain` deviations at a random place. */
export function simulate(world: keyof typeof worlds, nights: number, changes: Partial<typeof usual> = {}, gain = 3) {
  const settings = { ...usual, ...changes };
  const { experiments, lanes } = settings;
  const uniform = seeded(2026);
  const total = { falseKeeps: 0, found: 0, measurements: 0 };
  for (let count = 0; count < nights; count++) {
    const empty = night(worlds[world](uniform), uniform, Array(experiments).fill(0), settings);
    total.falseKeeps += Number(empty.kept.includes(true)) / nights;
    total.measurements += empty.measurements / experiments / nights;
    const place = Math.floor(uniform() * experiments);
    const gains = Array(Math.min(experiments, place + lanes))
      .fill(0)
      .with(place, gain);
    total.found += Number(night(worlds[world](uniform), uniform, gains, settings).kept[place]) / nights;
  }
  return total;
}
