import type { Mode } from '../director/mode.ts';
import { autodev } from './autodev/index.ts';
import { autoresearch } from './autoresearch/index.ts';

export const modes: Record<Mode['name'], Mode> = { autodev, autoresearch };
