import { z } from 'zod';

export const receiptSchema = z.object({
  /** A task's id, or `campaign`, or `merge`. */
  subject: z.string(),
  gate: z.string(),
  command: z.string().nullable(),
  tree: z.string(),
  exit_code: z.number().nullable(),
  /** `none`: there was no command to judge by, or the sources changed while it ran. */
  verdict: z.enum(['pass', 'fail', 'none']),
  recorded_at: z.string(),
  output_sha256: z.string().nullable(),
  sandbox: z.object({ helper: z.string(), walls: z.record(z.string(), z.boolean()) }).nullable(),
});
export type Receipt = z.infer<typeof receiptSchema>;

/** What an agent with no supervisor can record. `packs/schemas/receipt.schema.json` says why each field is here or not. */
export const protocolReceiptSchema = receiptSchema.omit({ output_sha256: true, sandbox: true });
export type ProtocolReceipt = z.infer<typeof protocolReceiptSchema>;

/** Counts and a bounded sample of names. The full lists are in the file that `results` names. */
export const testSummarySchema = z.object({
  passed: z.number(),
  failed: z.number(),
  skipped: z.number(),
  failing: z.array(z.string()),
  results: z.string(),
});
