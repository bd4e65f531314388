import { simulate, worlds } from '../support/simulated-night.ts';
import type { Row } from './rows.ts';

const nights = 2000;
const percent = (share: number) => `${(share * 100).toFixed(1)}%`;

export function research(): Row[] {
  return Object.keys(worlds).flatMap((world: keyof typeof worlds) => {
    const [ours, greedy] = [simulate(world, nights), simulate(world, nights, 1)];
    const row = (work: string, key: keyof typeof ours, target: string, met: boolean, unit = percent): Row => ({
      work: `${work}, ${world} noise`,
      measured: unit(ours[key]),
      beside: `keep-if-better: ${unit(greedy[key])}`,
      target,
      met,
    });
    const normal = world === 'normal';
    return [
      row(
        'Nights of 50 fruitless experiments that keep one',
        'falseKeeps',
        normal ? 'at most 5%' : 'under 10%',
        normal ? ours.falseKeeps <= 0.05 : ours.falseKeeps < 0.1,
      ),
      row(
        'Gains of three deviations that are kept',
        'found',
        normal ? 'at least 80%' : 'none',
        !normal || ours.found >= 0.8,
      ),
      row('Measurements per fruitless experiment', 'measurements', 'at most 2', ours.measurements <= 2, (count) =>
        count.toFixed(2),
      ),
    ];
  });
}
