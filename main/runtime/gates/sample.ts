import { limits } from '#shared/limits.ts';
import { keepStart } from '#shared/text.ts';

/** As many test names as a ledger row has room for. */
export function sample(names: readonly string[]): string[] {
  return names.slice(0, limits.namesInRow).map((name) => keepStart(name, 300));
}

/** How many names there are, if their sample does not hold them all. */
export function countBeyondSample(names: readonly string[] = []): number | undefined {
  return names.length > limits.namesInRow ? names.length : undefined;
}
