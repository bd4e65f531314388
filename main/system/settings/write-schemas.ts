import { mkdirSync, writeFileSync } from 'node:fs';
import { installed } from '../platform/installation.ts';
import { jsonSchemas } from './json-schemas.ts';

// The entry point of `npm run schemas`.

mkdirSync(installed('schemas'), { recursive: true });
for (const [name, text] of Object.entries(jsonSchemas())) writeFileSync(installed('schemas', name), text);
