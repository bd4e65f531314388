import { stripVTControlCharacters } from 'node:util';

const assertion =
  /Assertion(Failed)?(Error|Exception)|ERR_ASSERTION|ComparisonFailure|ExpectationNotMet|\bexpect(\(|\.\w+\()|^(E +)?assert |\bFailed: (?!Timeout)|Snapshot .{0,300}mismatched|promise (resolved|rejected) .{0,300}instead of|DocTestFailure|^Expected( nothing|:)$|^[ \t]{0,20}operator: (?!error)/m;
const thrown = /(Error|Exception)\b|\btimed out\b|\bTimeout\b|cancelledByParent|^failed on (setup|teardown)/m;
const rustCrash =
  /^(called `(Option|Result)::unwrap\(\)`|index out of bounds|attempt to |not (yet )?implemented|internal error: entered|(range \w+|byte|slice) index |mutant$|error(\[E\d+\])?: |Couldn't compile)|has overflowed its stack/m;
const fatal =
  /^(panic: |fatal error: |error: could not compile|Traceback \(most|Segmentation fault)|\[(build|setup) failed\]|\berror (TS|CS)\d+|:\d+: (fatal )?error: |core dumped|\] Segmentation fault|: undefined reference to /m;

const lacking =
  /\bECONNREFUSED\b|[Cc]onnection refused|\bspawn(Sync)? [\w.-]{1,80} ENOENT|\b[\w.-]{1,80}: command not found|\bsh: \d+: \S{1,80}: not found|executable file not found in \S{0,10}|Executable doesn't exist|Cannot run program|No such file or directory: '[\w-]{1,80}'|could not connect to server/m;

const mostChars = 8000;

/** The words with which a failure says that a program or a server is not there. */
export function lackIn(detail: string): string | undefined {
  return lacking.exec(detail.slice(0, mostChars))?.[0];
}

/** Whether what a report says of one failure shows something other than a failed assertion. */
export function isCrash(detail: string): boolean {
  const text = stripVTControlCharacters(detail.slice(0, mostChars));
  // AVA wraps whatever was thrown in an assertion error.
  if (/(Error thrown in|Rejected promise returned by) test/.test(text)) return true;
  return !assertion.test(text) && thrown.test(text);
}

/** An assertion with a message of its own reads like any other panic, so only the standard library's panics count. */
export const isRustCrash = (output: string): boolean => !/^assertion /m.test(output) && rustCrash.test(output);

/** Whether a failed run with no report shows a crash, and no failed assertion. */
export function looksLikeCrash(output: string): boolean {
  const text = stripVTControlCharacters(output.slice(-1_000_000));
  // Runners quote the code around an error, and that may hold an assertion which was never reached.
  const said = text
    .replace(/^[ >]{0,20}\d+ ?\|.*/gm, '')
    // make says "Error" of any exit code but 0.
    .replace(/^g?make(\[\d+\])?: \*\*\* .* Error [1-9]\d?$/gm, '');
  if (assertion.test(said) || /^assertion |[Aa]ssertion .{0,300}failed/m.test(said)) return false;
  if (/^running \d+ tests?\r?$/m.test(said))
    return rustCrash.test(said.replace(/^error: (\d+ targets?|(doc)?test) failed.*/gm, ''));
  if (/^[ \t]{0,40}--- FAIL: /m.test(said)) return fatal.test(said);
  return fatal.test(said) || thrown.test(said) || isRustCrash(said.replace(/^error: .*/gm, ''));
}
