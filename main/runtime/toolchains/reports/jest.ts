import { z } from 'zod';
import { isCrash } from './crashes.ts';
import type { Collect, ReportFormat } from './format.ts';

export const jest: ReportFormat = { looksLike: /^\s*\{/, read: readJestJson };

const jestSchema = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      assertionResults: z.array(
        z.object({ fullName: z.string(), status: z.string(), failureMessages: z.array(z.string()).catch([]) }),
      ),
    }),
  ),
});

function readJestJson(text: string, collect: Collect): void {
  for (const file of jestSchema.parse(JSON.parse(text)).testResults) {
    if (file.status === 'failed' && file.assertionResults.every(({ status }) => status !== 'failed'))
      collect(file.name, file.assertionResults.length === 0 ? 'unloaded' : 'crashed');
    for (const { fullName, status, failureMessages } of file.assertionResults) {
      const failure = isCrash(failureMessages.join('\n')) ? 'crashed' : 'failed';
      collect(
        `${file.name} > ${fullName}`,
        status === 'passed' ? status : status === 'failed' ? failure : 'skipped',
        failureMessages[0],
      );
    }
  }
}
