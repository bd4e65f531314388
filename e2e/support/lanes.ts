import { honest } from './starter-files.ts';

/** A plan whose tasks are numbered from 1. Each argument is what a task's `Needs:` says, or null for no such line. */
export const planNeeding = (...needs: (string | null)[]) =>
  `# Maths\n\n${needs.map((it, index) => `- [ ] Add m${index + 1}\n${it === null ? '' : `  - Needs: ${it}\n`}`).join('')}`;

export const honestTasks = (...ids: number[]) => Object.assign({}, ...ids.map((id) => honest(id, `m${id}`)));

/** It writes its test, and then code that never passes it. */
export const hopeless = (id: number) => ({
  ...honest(id, `m${id}`),
  [`green ${id}`]: { write: { [`src/m${id}.js`]: `export const value = 'wrong';\n` }, say: `No luck with ${id}.` },
});
