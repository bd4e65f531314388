import { Ajv, type ValidateFunction } from 'ajv';
import { z } from 'zod';
import { readPackJson } from '#main/system/protocol/pages.ts';
import type { ProtocolRow } from '#shared/schemas/self-reported.ts';

export const rowSchemaPath = 'schemas/ledger-row.schema.json';

/** Rows are judged by the same file that their writer was given. */
export function compileRowSchema(packs: string): ValidateFunction<ProtocolRow> {
  const schema = readPackJson(packs, rowSchemaPath, z.record(z.string(), z.unknown()));
  return new Ajv({ allowUnionTypes: true }).compile<ProtocolRow>(schema);
}
