import { z } from 'zod';

/** A kept file is named after its content, so the same picture from many runs is stored once. */
export const artifactFileSchema = z.string().regex(/^[0-9a-f]{64}\.(png|jpeg|webp|zip)$/);

/** A screenshot or a trace that a test run left. */
export const artifactSchema = z.object({
  /** Its path in the project, as the tests wrote it. */
  name: z.string(),
  kind: z.enum(['screenshot', 'trace']),
  /** In the campaign's `output` folder. */
  file: artifactFileSchema,
  bytes: z.number(),
});
export type Artifact = z.infer<typeof artifactSchema>;

export const keptArtifactsSchema = z.object({ kept: z.array(artifactSchema), left_out: z.number() });
export type KeptArtifacts = z.infer<typeof keptArtifactsSchema>;
