import {
  findNodeAtLocation,
  getNodeValue,
  parseTree,
  printParseErrorCode,
  type Node,
  type ParseError,
} from 'jsonc-parser';
import { z } from 'zod';
import { BelayError } from '#shared/errors.ts';
import type { Task } from '#shared/schemas/track.ts';
import { oneLine } from '#shared/text.ts';
import { plainIssues } from '#shared/wording/validation.ts';
import { withoutBom } from '../files/user-text.ts';
import { linkTasks, type WrittenTask } from './dependencies.ts';

const idSchema = z.union([z.string(), z.number()]).transform(String);
const idsSchema = z.union([z.array(idSchema), idSchema.transform((ids) => ids.split(','))], 'expected a list of ids');

const storySchema = z.object({
  id: idSchema.optional(),
  dependsOn: idsSchema.nullish(),
  depends_on: idsSchema.nullish(),
  title: z.string(),
  description: z.string().nullish(),
  acceptanceCriteria: z.array(z.string()).nullish(),
  notes: z.string().nullish(),
  passes: z.boolean().optional(),
});

/** Reads a `prd.json`. */
export function readStories(plan: string, path: string): Task[] {
  try {
    return storiesIn(plan, path);
  } catch (error) {
    // The parser calls itself for each level.
    if (!(error instanceof RangeError)) throw error;
    throw new BelayError(
      'bad_track',
      `${path} nests lists or objects too deeply to be read. Look for a stray "[" or "{".`,
    );
  }
}

function storiesIn(plan: string, path: string): Task[] {
  const errors: ParseError[] = [];
  // A space in place of the byte-order mark keeps the parser's offsets true.
  const root = parseTree(plan.replace(/^\uFEFF/, ' '), errors, { allowTrailingComma: true });
  const [error] = errors;
  if (error) {
    const line = plan.slice(0, error.offset).split('\n').length;
    throw new BelayError(
      'bad_track',
      `${path}: line ${line} is not valid JSON (${printParseErrorCode(error.error)}). Mend that line.`,
    );
  }
  const list = root && (findNodeAtLocation(root, ['userStories']) ?? findNodeAtLocation(root, ['stories']));
  if (list?.type !== 'array') {
    throw new BelayError('bad_track', `${path} has no stories. Put them in a list under the key "userStories".`);
  }
  const tasks = (list.children ?? []).map((node, index) => taskFrom(node, `${path}: story ${index + 1}`));
  return linkTasks(tasks, path);
}

/** What a `prd.json` says of the work as a whole, which is its specification. */
export function storiesPreamble(plan: string): string {
  const root = parseTree(withoutBom(plan));
  return ['project', 'title', 'description']
    .map((key) => root && findNodeAtLocation(root, [key]))
    .flatMap((node) => (node?.type === 'string' ? String(node.value).trim() || [] : []))
    .join('\n\n');
}

function taskFrom(node: Node, where: string): WrittenTask {
  const { data: story, error } = storySchema.safeParse(getNodeValue(node), { error: plainIssues });
  if (!story) {
    const [issue] = error.issues;
    throw new BelayError(
      'bad_track',
      `${where}, key "${issue?.path.join('.')}": ${issue?.message}. Correct the value.`,
    );
  }
  const passes = findNodeAtLocation(node, ['passes']);
  const criteria = (story.acceptanceCriteria ?? []).map((criterion) => `- ${criterion}`);
  return {
    id: story.id ?? '',
    title: oneLine(story.title),
    done: story.passes === true,
    manual: /\[manual\]/i.test(story.title),
    text: [story.title, story.description, ...criteria, story.notes].filter(Boolean).join('\n'),
    section: null,
    dependsOn: (story.dependsOn ?? story.depends_on)?.flatMap((id) => id.trim() || []),
    tick: passes
      ? { start: passes.offset, end: passes.offset + passes.length, text: 'true' }
      : { start: node.offset + 1, end: node.offset + 1, text: '"passes": true,' },
  };
}
