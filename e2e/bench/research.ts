import { simulate, worlds } from '../support/simulated-night.ts';
import type { Row } from './rows.ts';

const nights = 2000;
const percent = (share: number) => `${(share * 100).toFixed(1)}%`;

export function research(): Row[] {
  const usual = Object.keys(worlds).flatMap((world: keyof typeof worlds) => {
    const [ours, greedy] = [simulate(world, nights), simulate(world, nights, { repeats: 1 })];
    const row = (work: string, key: keyof typeof ours, target: string, met: boolean, unit = percent): Row => ({
      work: `${work}, ${world} noise`,
      measured: unit(ours[key]),
      beside: `keep-if-better: ${unit(greedy[key])}`,
      target,
      met,
    });
    return [
      row('Nights of 50 fruitless experiments that keep one', 'falseKeeps', 'at most 1%', ours.falseKeeps <= 0.01),
      row('Gains of three deviations that are kept', 'found', 'at least 90%', ours.found >= 0.9),
      row('Measurements per fruitless experiment', 'measurements', 'at most 2.5', ours.measurements <= 2.5, (count) =>
        count.toFixed(2),
      ),
    ];
  });
  const others = Object.entries({
    'of 10 experiments': { experiments: 10 },
    'of 200 experiments': { experiments: 200 },
    'in 8 lanes': { lanes: 8 },
    'in 4 lanes on 4 unequal, preempted nodes': { lanes: 4, nodes: 4 },
  }).map(([night, changes]): Row => {
    const { falseKeeps, found, measurements } = simulate('normal', nights, changes);
    return {
      work: `Fruitless nights ${night} that keep one`,
      measured: percent(falseKeeps),
      beside: `${percent(found)} of gains kept; ${measurements.toFixed(2)} measurements`,
      target: 'at most 1%',
      met: falseKeeps <= 0.01,
    };
  });
  return [...usual, ...others];
}
