/** Enough digits to tell two scores apart, and no more. */
export function formatScore(value: number, digits = 5): string {
  return String(Math.abs(value) >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}
