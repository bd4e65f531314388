import { stringify } from 'smol-toml';

export const packPath = '.belay/packs/autodev.toml';

/** A project's pack, from each phase's gates by name. A gate with a null command is a person's. */
export const packOf = (phases: Record<string, Record<string, string | null>>) =>
  stringify({
    phases: Object.entries(phases).map(([phase, gates]) => ({
      name: phase,
      gates: Object.entries(gates).map(([name, command]) => ({
        name,
        procedure: `See to ${name}.`,
        ...(command ? { kind: 'mechanical', owner: 'director', command } : { kind: 'human', owner: 'human' }),
      })),
    })),
  });

const at = '2030-01-05T22:00:00Z';

export const claim = (subject: string, gate: string, exit_code: number, more = {}) => ({
  type: 'receipt',
  subject,
  gate,
  command: 'npm test',
  tree: '9be07f2a',
  exit_code,
  verdict: 'pass',
  recorded_at: at,
  ...more,
});

/** A ledger as an agent writes it by the protocol's rules, by its path from the repository. Strings stay as they are. */
export const ledgerOf = (branch: string, ...rows: (object | string)[]) => {
  const [mode, name] = branch.split('/');
  const started = { type: 'started', mode, name, branch, base: 'trunk', base_commit: '5d1c0de' };
  const lines = [started, ...rows].map((row, index) =>
    typeof row === 'string' ? row : JSON.stringify({ v: 1, seq: index + 1, at, ...row }),
  );
  return { [`.git/campaigns/${branch}/ledger.jsonl`]: `${lines.join('\n')}\n` };
};
