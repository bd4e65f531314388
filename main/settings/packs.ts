import { readFileSync } from 'node:fs';
import { packSchema, type Pack } from '#shared/pack.ts';
import { installed } from '../store/paths.ts';
import { readToml } from './toml-file.ts';

export function loadPack(mode: string): Pack {
  return readToml(installed('packs', 'gates', `${mode}.toml`), packSchema, 'bad_pack');
}

export function packText(...segments: string[]): string {
  return readFileSync(installed('packs', ...segments), 'utf8');
}
