import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { writeFileSync as writeAtomically } from 'atomically';
import { redact } from '#main/system/secrets/redact.ts';
import type { Row } from '#shared/ledger/rows.ts';
import { limits } from '#shared/limits.ts';
import type { Artifact, KeptArtifacts } from '#shared/schemas/artifact.ts';
import { keepStart } from '#shared/text.ts';
import type { FoundArtifacts } from '../jobs/artifacts.ts';

/** Stores a run's screenshots and traces in `folder`, as far as the campaign's earlier receipts have left room. */
export function keepArtifacts(
  found: FoundArtifacts | undefined,
  folder: string,
  receipts: readonly Pick<Row<'receipt'>, 'artifacts'>[],
  spellings: readonly string[],
): KeptArtifacts | undefined {
  if (!found || found.files.length + found.leftOut === 0) return undefined;
  const stored = new Map(
    receipts.flatMap(({ artifacts }) => artifacts?.kept ?? []).map(({ file, bytes }) => [file, bytes]),
  );
  let room = [...stored.values()].reduce((left, bytes) => left - bytes, limits.artifactBytesInCampaign as number);
  const kept: Artifact[] = [];
  for (const { name, format, content } of found.files) {
    // A trace records every request, and is compressed, so a secret in it could not be redacted.
    if (format === 'zip' && spellings.length > 0) continue;
    const file = `${createHash('sha256').update(content).digest('hex')}.${format}`;
    if (!stored.has(file)) {
      if (content.length > room) continue;
      writeAtomically(join(folder, file), content);
      stored.set(file, content.length);
      room -= content.length;
    }
    const kind = format === 'zip' ? 'trace' : 'screenshot';
    kept.push({ name: keepStart(redact(name, spellings), 300), kind, file, bytes: content.length });
  }
  return { kept, left_out: found.leftOut + found.files.length - kept.length };
}
