/** Splits an amount of cents into equal shares. */
export function split(cents, ways) {
  return Array.from({ length: ways }, () => Math.floor(cents / ways));
}

export function format(cents) {
  return `${cents < 0 ? '-' : ''}$${(Math.abs(cents) / 100).toFixed(2)}`;
}
