import { z } from 'zod';
import { readPackJson } from '#main/system/protocol/pages.ts';
import { protocolReceiptSchema, receiptSchema } from '#shared/schemas/receipt.ts';
import { compileRowSchema, rowSchemaPath } from '../ledger-rows.ts';
import { missingFrom, type Subject } from './criterion.ts';

const receiptPath = 'schemas/receipt.schema.json';
const fieldCount = 9;
const fewestProtocol = 7;

const typed = z.object({
  type: z.union([z.string(), z.array(z.string())]).optional(),
  enum: z.array(z.unknown()).optional(),
});
const fieldSchema = typed.extend({
  anyOf: z.array(typed).optional(),
  'x-class': z.unknown().optional(),
  'x-reason': z.string().optional(),
});
type Field = z.infer<typeof fieldSchema>;
const objectSchema = z.object({ properties: z.record(z.string(), fieldSchema), required: z.array(z.string()) });
const rowsSchema = z.object({ definitions: z.object({ receipt: objectSchema }) });

/** One spelling for each way that JSON Schema has of writing a type. */
function typeOf(field: Field): string {
  const names = (field.anyOf ?? [field]).flatMap(
    (it) => it.enum?.map((value) => JSON.stringify(value)) ?? it.type ?? [],
  );
  return names.toSorted().join(' or ');
}

function* drift(a: [string, Record<string, Field>], b: [string, Record<string, Field>]): Iterable<string> {
  for (const name of Object.keys({ ...a[1], ...b[1] })) {
    const [left, right] = [a[1][name], b[1][name]];
    if (!left || !right) yield `${name} is in ${(left ? a : b)[0]}, and not in ${(left ? b : a)[0]}.`;
    else if (typeOf(left) !== typeOf(right))
      yield `${name} is ${typeOf(left)} in ${a[0]}, and ${typeOf(right)} in ${b[0]}.`;
  }
}

const fieldsOf = (schema: z.ZodType): Record<string, Field> => objectSchema.parse(z.toJSONSchema(schema)).properties;

export function* receiptContract({ packs }: Subject): Iterable<string> {
  const receipt = readPackJson(packs, receiptPath, objectSchema);
  const row = readPackJson(packs, rowSchemaPath, rowsSchema).definitions.receipt;
  const fields = Object.entries(receipt.properties);
  if (fields.length !== fieldCount) yield `${receiptPath} has ${fields.length} fields, and not ${fieldCount}.`;
  for (const [name, field] of fields) {
    if (field['x-class'] !== 'protocol' && field['x-class'] !== 'enforcement')
      yield `${receiptPath}: ${name} is classed as neither protocol nor enforcement.`;
    if (!field['x-reason']?.trim()) yield `${receiptPath}: ${name} has no reason for its class.`;
  }
  const protocol = Object.fromEntries(fields.filter(([, field]) => field['x-class'] === 'protocol'));
  const names = Object.keys(protocol);
  if (names.length < fewestProtocol) yield `${receiptPath} has fewer than ${fewestProtocol} protocol fields.`;
  for (const [path, { required }] of [
    [receiptPath, receipt],
    [rowSchemaPath, row],
  ] as const) {
    for (const name of missingFrom(required, names)) yield `${path} does not require ${name}.`;
    for (const name of missingFrom(names, required)) yield `${path} requires ${name}, which is no protocol field.`;
  }
  // A reason is the row's own, and no part of the receipt.
  const { reason: _reason, ...carried } = row.properties;
  const protocolFields = `the protocol fields of ${receiptPath}`;
  yield* drift([protocolFields, protocol], [rowSchemaPath, carried]);
  yield* drift([receiptPath, receipt.properties], ['the receipts that Belay writes', fieldsOf(receiptSchema)]);
  yield* drift([protocolFields, protocol], ['the receipts that Belay reads', fieldsOf(protocolReceiptSchema)]);
  if (compileRowSchema(packs)({ v: 1, seq: 1, at: '', type: 'receipt' }))
    yield `${rowSchemaPath} does not hold rows of type receipt to its definition of one.`;
}
