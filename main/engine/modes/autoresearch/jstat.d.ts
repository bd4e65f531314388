declare module 'jstat' {
  const jStat: {
    mean(values: readonly number[]): number;
    median(values: readonly number[]): number;
    /** The sum of squared distances from the mean. */
    sumsqerr(values: readonly number[]): number;
    sumsqrd(values: readonly number[]): number;
    studentt: { inv(probability: number, degreesOfFreedom: number): number };
    normal: { inv(probability: number, mean: number, deviation: number): number };
  };
  export default jStat;
}
