import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readTasks } from '#main/system/tracks/read.ts';
import { openTasks, tickTasks } from '#shared/schemas/track.ts';
import { Project, promptsOf, root } from '../support/project.ts';
import { honest } from '../support/starter-files.ts';

// In each plan, @ is the one place that finishing its first open task may change.
const conventions = {
  Conductor: {
    path: 'conductor/tracks/login/plan.md',
    plan: "\uFEFF# Plan\r\n\r\n## Phase 1\r\n- [x] Task: Start [abc1234]\r\n- [@] Task: Add one\r\n    - [ ] A sub-item\r\n- [ ] Task: Conductor - User Manual Verification 'Phase 1'\n",
    marks: ['~', 'x'],
    id: '2',
    documents: ['spec.md'],
  },
  'Spec Kit': {
    path: 'specs/login/tasks.md',
    plan: '# Tasks\n\n- [P] means parallel\n\n```\n- [ ] T000 An example\n```\n\n- [X] T001 Start\n- [@] T002 [P] [US1] Add one\n  - A sub-item',
    marks: [' ', 'x'],
    id: 'T002',
    documents: ['spec.md', 'plan.md', 'data-model.md', 'research.md', 'quickstart.md'],
  },
  OpenSpec: {
    path: 'openspec/changes/login/tasks.md',
    plan: '## 1. Work\n\n- [x] 1.1 Start  \n- [@] 1.2 Add one\n  - [ ] 1.2.1 A sub-item\n\n',
    marks: [' ', 'x'],
    id: '1.2',
    documents: ['proposal.md', 'design.md', 'specs/auth/spec.md'],
  },
  Kiro: {
    path: '.kiro/specs/login/tasks.md',
    plan: '# 計画\n\n- [x] 1. Start\n\n- [@] 2. Add one\n- [ ]* 2.1 A sub-item\n  - _Requirements: 1.1_\n',
    marks: ['-', 'x'],
    id: '2',
    documents: ['requirements.md', 'design.md'],
  },
  Ralph: {
    path: 'login/prd.json',
    plan: '\uFEFF{"description": "Words of the whole",\r\n "userStories": [\r\n\t{"id": "US-001", "title": "Add one", "acceptanceCriteria": ["A sub-item"], "passes" : @, "priority": 1.0}]}',
    marks: ['false', 'true'],
    id: 'US-001',
    documents: ['prd.md'],
  },
};

test.for(Object.keys(conventions))(
  'a %s track is briefed whole, and merged with one mark changed',
  { tags: 'slow' },
  async (name) => {
    const { path, plan, marks, id, documents } = conventions[name];
    const beside = documents.map((document) => [join(path, '..', document), `\uFEFFWords of ${document}\r\n`]);
    await using project = new Project({ [path]: plan.replace('@', marks[0]) });
    project.write(Object.fromEntries(beside));
    project.script(honest(id, 'one'));
    const { json } = await project.belay('run', 'login');
    const [brief] = promptsOf(json);
    expect(/<task>(.*)<\/task>/s.exec(brief)[1]).toMatch(/Add one.*A sub-item/s);
    for (const document of [...documents, ...(name === 'Ralph' ? ['the whole'] : [])])
      expect(brief).toContain(`Words of ${document}`);
    expect((await project.belay('merge', json.id)).json.status).toBe('merged');
    expect(project.read(path)).toBe(plan.replace('@', marks[1]));
  },
);

// Plans from public projects. They are not ours to ship, so these cases exist only where the folder does.
const samples = join(root, '..', 'shared', 'plans');
const table = existsSync(samples) ? readFileSync(join(samples, 'expected.tsv'), 'utf8').trim().split('\n') : [];
const tasksToRun = process.env.BELAY_WHOLE_PLANS ? Infinity : 1;

for (const [file, total, done, , , path] of table.slice(1).map((row) => row.split('\t'))) {
  test(`${file} gives its counts, and runs`, { tags: 'slow', timeout: tasksToRun === 1 ? undefined : 0 }, async () => {
    const original = readFileSync(join(samples, file), 'utf8');
    // The plan is what is on trial, so the cheapest test command will do.
    await using project = new Project({ [path]: original, 'belay.toml': 'test = "true"' });
    const [{ tasks }] = (await project.belay('tracks', path)).json;
    expect([tasks.length, tasks.filter((task) => task.done).length]).toEqual([Number(total), Number(done)]);

    const open = openTasks(readTasks(original, path));
    const plan = tickTasks(original, open.slice(tasksToRun));
    project.commit({ [path]: plan });
    project.script({ red: { sh: 'echo Done >> work.txt', reply: { no_red: 'A sample' } } });
    const { exitCode, json } = await project.belay('run', path);
    // A plan with every task done is refused.
    expect([exitCode, json.error?.code]).toEqual(open.length > 0 ? [0, undefined] : [2, 'bad_track']);
    if (open.length === 0) return;
    const finished = json.tasks.filter(({ proof }) => proof === 'checked').map(({ id }) => id);
    expect(finished).toEqual(open.slice(0, tasksToRun).map(({ id }) => id));
    expect(project.read(join(json.workspace, path))).toBe(tickTasks(original, open));
  });
}
