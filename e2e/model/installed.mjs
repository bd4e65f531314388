import envPaths from 'env-paths';
import { join } from 'node:path';

const { cache } = envPaths('belay-tests', { suffix: '' });

export const model = {
  name: 'HuggingFaceTB/SmolLM2-135M-Instruct',
  revision: '12fd25f77366fa6b3b4b768ec3050bf629380bac',
};
export const llamaBuild = '9222';
export const llamaFolder = join(cache, `llama-${llamaBuild}`);
export const weights = join(cache, 'SmolLM2-135M-Instruct.gguf');
