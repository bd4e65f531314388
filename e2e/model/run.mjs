// Fetches llama.cpp and a small model, once, then runs the suite where only loopback exists.
import { execa } from 'execa';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { runOffline } from '../support/offline-vitest.mjs';
import { llamaBuild, llamaFolder, model, weights } from './installed.mjs';

const run = execa({ stdio: 'inherit' });

if (!existsSync(join(llamaFolder, 'bin', 'llama-server'))) {
  if (!which.sync('micromamba', { nothrow: true }))
    throw new Error('These tests get llama.cpp from conda-forge. Install micromamba, and run them again.');
  const packages = [`llama.cpp=${llamaBuild}=cpu*`, 'gguf', 'huggingface_hub', 'safetensors', 'sentencepiece'];
  await run`micromamba create --yes --quiet --prefix ${llamaFolder} --channel conda-forge ${packages}`;
}
if (!existsSync(weights))
  await run`${join(llamaFolder, 'bin', 'python')} ${join(import.meta.dirname, 'to-gguf.py')} ${model.name} ${model.revision} ${weights}`;
await runOffline('e2e/model/vitest.config.ts');
