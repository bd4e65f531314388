export interface Row {
  work: string;
  measured: string;
  beside: string;
  target: string;
  met: boolean;
}

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export const ms = (value: number) =>
  value < 0.01 ? `${(value * 1e6).toFixed(0)} ns` : `${value.toFixed(value < 10 ? 1 : 0)} ms`;

export async function timed(work: () => unknown) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** A row whose figure has to stay under a fixed budget. The ratio is to that budget. */
export function underBudget(work: string, value: number, budget: number, unit: (value: number) => string = ms): Row {
  return {
    work,
    measured: unit(value),
    beside: `${(value / budget).toPrecision(2)}× the budget`,
    target: `under ${unit(budget)}`,
    met: value < budget,
  };
}

export const megabytes = (value: number) => `${value.toFixed(0)} MB`;
