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

function seeded(seed: number) {
  return () => ((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) + 0.5) / 2 ** 32;
}

function night(noise: () => number, gains: number[], repeats: number) {
  const rule = { direction: 'higher', repeats } as const;
  // A tree's name is its true score, and then what tells it from the others.
  const taken = [];
  const take = (order) => taken.push({ ...order, seed: 0, value: parseFloat(order.tree) + noise() });
  let incumbent = '0 base';
  for (let order; (order = noiseOrder(taken, incumbent, 0, rule));) take(order);
  const atBaseline = taken.length;
  const kept = gains.map((gain, index) => {
    const contest = { experiment: index + 1, incumbent, candidate: `${parseFloat(incumbent) + gain} try ${index}` };
    let next = nextInContest(taken, contest, rule);
    for (; typeof next !== 'string'; next = nextInContest(taken, contest, rule)) take(next);
    if (next === 'keep') incumbent = contest.candidate;
    return next === 'keep';
  });
  return { kept, measurements: taken.length - atBaseline };
}

/** Over many nights of 50 experiments: with no true gain, and with one of three deviations at a random place. */
export function simulate(world: keyof typeof worlds, nights: number, repeats = researchDefaults.repeats) {
  const uniform = seeded(2026);
  const total = { falseKeeps: 0, found: 0, measurements: 0 };
  for (let count = 0; count < nights; count++) {
    const empty = night(worlds[world](uniform), Array(50).fill(0), repeats);
    total.falseKeeps += Number(empty.kept.includes(true)) / nights;
    total.measurements += empty.measurements / 50 / nights;
    const gains = [...Array(Math.floor(uniform() * 50)).fill(0), 3];
    total.found += Number(night(worlds[world](uniform), gains, repeats).kept.at(-1)) / nights;
  }
  return total;
}
