/** A fenced block of an agent's message. */
export const block = (kind: string, content: unknown) =>
  `\n\`\`\`${kind}\n${typeof content === 'string' ? content : JSON.stringify(content)}\n\`\`\`\n`;

export const cardFile = (title: string, status = 'promoted', body = '') =>
  `---\ntitle: ${title}\nkind: lesson\nstatus: ${status}\n---\n\n${body}\n`;

export const resultFile = `---
title: Caching the parsed table halves the start-up time
kind: result
status: proposed
source: ledger
metric: ms
direction: lower
baseline: 412.5
best: 198
interval: [-221.3, -207.7]
commits: [12e4567, 0034abc]
---

Two of nine experiments were kept.
`;

export const issue = {
  kind: 'issue',
  title: 'Add the number one',
  motivation: 'Counting stops at zero, so the benchmark has **nothing to add**.',
  evidence: ['src/zero.js', 'test/zero.test.js'],
  suggested_repo: 'maths',
  suggested_tier: 'chore',
};

export const hypothesis = {
  kind: 'hypothesis',
  observation: 'Every number is a module of its own',
  evidence: ['src/zero.js'],
  suggested_experiment: 'Put them in one module, and time the import.',
};
