import { advise, byDoor } from '../advice.ts';
import { BelayError } from '../errors.ts';
import type { CampaignState } from '../ledger/state.ts';
import { findGate, gatesOf, phaseOfGate, type Gate, type Pack, type ProjectPack } from '../schemas/pack.ts';
import { listSome } from '../text.ts';

/** Receipts under these names mean something to the merge, whichever mode is running. */
const reservedNames = ['baseline', 'clean-checkout', 'merge', 'merge-result'];

const sameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/**
 * A mode passes only its own phases, so every added gate joins one of them. Those of a new phase join the phase before
 * the next one that the file names and the mode has, or else the last. Each problem begins with its key path.
 */
export function addProjectGates(
  builtIn: Pack,
  { phases = [], task_gates }: ProjectPack,
): { pack: Pack; problems: string[] } {
  const pack = structuredClone(builtIn);
  const problems: string[] = [];
  if (task_gates && task_gates.join() !== builtIn.task_gates.join())
    problems.push('task_gates: a project cannot change these. Remove the key, and add your gate to a phase.');
  const last = pack.phases.length - 1;
  const known = phases.map(({ name }) => pack.phases.findIndex((phase) => sameName(phase.name, name)));
  // The merge ends a campaign, so nothing can come after it.
  const closing = pack.phases[last]?.gates.at(-1)?.kind === 'human' ? pack.phases[last]?.gates.pop() : undefined;
  const seen = new Set<string>();
  for (const [index, phase] of phases.entries()) {
    const next = known.slice(index).find((it) => it !== -1);
    const isNew = known[index] === -1;
    const host = pack.phases[next === undefined ? last : Math.max(0, next - Number(isNew))];
    if (!host) continue;
    const added_in = isNew ? phase.name : host.name;
    for (const [position, gate] of (phase.gates ?? []).entries()) {
      const original = gatesOf(builtIn).find(({ name }) => sameName(name, gate.name));
      const problem = original ? replacement(builtIn, original, gate, added_in) : objection(gate, seen);
      seen.add(gate.name.toLowerCase());
      if (problem) problems.push(`phases[${index}].gates[${position}].${problem}`);
      else if (!original) host.gates.push({ ...gate, added_in });
    }
  }
  if (closing) pack.phases[last]?.gates.push(closing);
  return { pack, problems };
}

/** A whole pack repeats the built-in gates. That is harmless, until it says that one is decided in another way. */
function replacement(builtIn: Pack, original: Gate, gate: Gate, phase: string): string | null {
  const moved = phaseOfGate(builtIn, original.name) !== phase;
  const key = gate.command !== original.command ? 'command' : gate.kind !== original.kind ? 'kind' : moved && 'name';
  return key
    ? `${key}: "${original.name}" is a built-in gate, which cannot be replaced or moved. Give your gate a name of its own.`
    : null;
}

function objection({ name, kind, command }: Gate, seen: ReadonlySet<string>): string | null {
  if (seen.has(name.toLowerCase())) return `name: two gates are called "${name}". Rename one.`;
  // Verdicts are kept in an object, by name.
  if (reservedNames.includes(name) || name in Object.prototype) return `name: "${name}" is reserved. Choose another.`;
  return kind === 'human' && command
    ? 'command: a gate with a command is never put to a person. Remove the command, or make the gate "mechanical".'
    : null;
}

/** The project's own gates on the work. Those of the first phase judge only where it starts from. */
export function addedGatesOnWork({ phases }: Pack): Gate[] {
  return phases.slice(1).flatMap(({ gates }) => gates.filter(({ added_in }) => added_in));
}

export function addedGateAwaited({ start, waitingAt }: CampaignState): boolean {
  return !!waitingAt && !!findGate(start.pack, waitingAt)?.added_in;
}

/** The project's gates that only a person can pass, and that nobody has passed for this work. */
export function approvalsLacking({ start, verdicts, head, status }: CampaignState): string[] {
  // Only a person's own commits can change a branch that is ready, and those need no approval.
  const approved = (name: string): boolean =>
    verdicts[name]?.verdict === 'pass' && (verdicts[name].tree === head.tree || status === 'ready');
  return addedGatesOnWork(start.pack).flatMap(({ name, command }) => (command || approved(name) ? [] : name));
}

/** A merge of part of a campaign must not get round those gates. */
export function requireApprovals(state: CampaignState): void {
  const { start, status } = state;
  const open = approvalsLacking(state);
  if (open.length === 0) return;
  const remedy =
    status === 'waiting'
      ? byDoor(`Approve it with \`belay approve ${start.id}\``, 'Approve it under Activity')
      : 'Let the campaign finish';
  throw new BelayError(
    'not_green',
    advise`Nobody has approved this work at the project’s gate ${listSome(open)}. ${remedy}, or give a reason${byDoor(' with --override', '')}.`,
  );
}
