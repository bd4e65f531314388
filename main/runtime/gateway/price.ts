/** Dollars for a million tokens. Cached tokens cost what other input does, unless they have a rate of their own. */
interface Rates {
  input: number;
  output: number;
  cache_read?: number;
  cache_write?: number;
}

export interface Price extends Rates {
  /** The rates for a request whose input is longer than `over` tokens, in rising order. */
  tiers?: (Rates & { over: number })[];
}

/** One request's tokens. `input` leaves out those that were read from a cache or written to one. */
export interface Usage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export const free: Price = { input: 0, output: 0 };

export function tokensOf({ input, output, cacheRead, cacheWrite }: Usage): number {
  return input + output + cacheRead + cacheWrite;
}

export function dollarsOf(usage: Usage, price: Price): number {
  const rates = price.tiers?.findLast(({ over }) => tokensOf(usage) - usage.output > over) ?? price;
  const { input, output, cache_read = input, cache_write = input } = rates;
  return (
    (usage.input * input + usage.output * output + usage.cacheRead * cache_read + usage.cacheWrite * cache_write) / 1e6
  );
}
