import { limits } from '#shared/limits.ts';
import { keepStart } from '#shared/text.ts';

/** As many test names as a ledger row has room for. */
export function sample(names: readonly string[]): string[] {
  return names.slice(0, limits.namesInRow).map((name) => keepStart(name, 300));
}
