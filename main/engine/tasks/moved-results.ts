import { without, type TestResults } from '#main/runtime/gates/test-report.ts';

export const scriptName = /^\S+\.[cm]?[jt]sx?$/;

export function lostTests(before: TestResults | null, now: TestResults | null): string[] {
  const passing = now?.passed ?? [];
  // A runner may report a file without tests under the file's name, until it has some.
  return without(before?.passed ?? [], passing).filter((name) => !scriptName.test(name) || passing.length === 0);
}

export function movedResults(before: TestResults | null, atRed: TestResults | null, now: TestResults | null): string[] {
  const passing = now?.passed ?? [];
  const redFailures = without(atRed?.failed ?? [], before?.failed ?? []);
  const notPassing = without(redFailures, passing);
  // A file that fails to load is reported under its own name, and gives way to its tests' names once it loads.
  const gained = without(without(passing, atRed?.passed ?? []), redFailures).length > 0;
  const dodged = notPassing.filter((name) => !gained || now?.skipped.includes(name) || !namesAFile(name));
  return [
    ...lostTests(before, now).map((name) => `"${name}" passed before and no longer runs`),
    ...dodged.map((name) => `"${name}" failed at the red gate and has not passed`),
  ];
}

/** True for a path, a dotted module or a package, as against a test's own title. */
function namesAFile(name: string): boolean {
  return /[/.]\w|^(test_\w+|\w+_test)$|^Bail out!/.test(name.split(' > ').at(-1) ?? name);
}
