import { rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { namesIn } from '#main/system/files/folders.ts';
import { readSandboxedFile } from '#main/system/files/sandboxed-file.ts';
import { BelayError } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';

/** Reads and removes the files named `$BELAY_REPORT.<anything>`, which a command with several runners writes. */
export function takeMoreReports(report: string): string[] {
  const paths = namesIn(dirname(report))
    .filter((name) => name.startsWith(`${basename(report)}.`))
    .map((name) => join(dirname(report), name))
    .sort();
  let room: number = limits.testReportBytes;
  try {
    return paths.flatMap((path) => {
      const bytes = readSandboxedFile(path, room);
      if (bytes === 'too_large')
        throw new BelayError(
          'environment',
          `The test reports are over the limit of ${limits.testReportBytes / 1024 ** 2} MB. Leave captured output out of them.`,
        );
      room -= bytes?.length ?? 0;
      return bytes ? new TextDecoder().decode(bytes) : [];
    });
  } finally {
    for (const path of paths) rmSync(path, { recursive: true, force: true });
  }
}
