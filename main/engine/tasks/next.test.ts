import { expect, test } from 'vitest';
import { loadPack } from '#main/system/protocol/gate-packs.ts';
import { fold, initialState } from '#shared/ledger/fold.ts';
import { inLane } from '#shared/ledger/state.ts';
import { MemoryCampaign } from '../../../e2e/support/in-memory/campaign.ts';
import { honest, planOf, planPath, sourceFor } from '../../../e2e/support/starter-files.ts';
import { autodev } from '../modes/autodev/index.ts';

const verdictsOf = (receipts) => receipts.map(({ gate, verdict }) => `${gate} ${verdict}`);

test('a task passes every gate that the pack lists for it, and no stored step names the new one', async () => {
  using campaign = new MemoryCampaign();
  campaign.pack = loadPack('autodev');
  campaign.pack.phases[1].gates.push({
    name: 'tidy',
    kind: 'mechanical',
    owner: 'director',
    procedure: 'Tidy',
    command: 'tidy',
  });
  campaign.pack.task_gates.push('tidy');
  campaign.executor.programs.tidy = (files) => ({ exitCode: 'mess.txt' in files ? 1 : 0 });
  campaign.script({
    ...honest(1, 'one'),
    'green 1 1': { write: { 'src/one.js': sourceFor('one'), 'mess.txt': '' } },
    'green 1 2': { write: { 'mess.txt': null } },
  });
  const { proofs, ofType, tip } = await campaign.run();
  expect(verdictsOf(ofType('receipt'))).toEqual([
    'baseline pass',
    'red pass',
    'green pass',
    'tidy fail',
    'green pass',
    'tidy pass',
    'tasks-accounted pass',
    'clean-checkout pass',
  ]);
  expect([proofs, 'mess.txt' in tip]).toEqual([['proven'], false]);
  expect(new Set(ofType('stepped').map(({ cursor }) => cursor.step))).toEqual(new Set(['red', 'green']));
});

test('next gives the same action for the same rows, and changes nothing', async () => {
  using campaign = new MemoryCampaign({ [planPath]: planOf('Add one', 'Add two') });
  campaign.script({ ...honest(1, 'one'), ...honest(2, 'two') });
  const [start, track, ...rows] = (await campaign.run()).rows;
  const state = initialState(start);
  fold(state, track);
  const actions = [];
  for (const row of rows) {
    const before = structuredClone(state);
    const action = autodev.next(inLane(state));
    expect([autodev.next(inLane(before)), state]).toEqual([action, before]);
    if (row.type === 'turn_started' || row.type === 'gate_started' || row.type === 'commit_intended')
      actions.push([action.kind, action.step ?? action.gate].filter(Boolean).join(' '));
    fold(state, row);
  }
  const task = ['turn red', 'gate red', 'turn green', 'gate green', 'commit'];
  expect(actions).toEqual(['gate baseline', ...task, ...task, 'gate tasks-accounted', 'gate clean-checkout']);
});
