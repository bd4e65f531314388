import { loadPack } from '#main/system/protocol/gate-packs.ts';
import { sectionOf, tableRows } from '#main/system/protocol/markdown.ts';
import { modeNames, modePath, readMode, roleNames } from '#main/system/protocol/pages.ts';
import { seedKinds } from '#shared/schemas/handoff.ts';
import { gateKinds, gatesOf, type Gate, type Pack } from '#shared/schemas/pack.ts';
import { oneLine } from '#shared/text.ts';
import { missingFrom, repeated, type Subject } from './criterion.ts';

const fewestPhases = 3;
const fewestGates = 5;

export function* gateMapping({ packs, checks }: Subject): Iterable<string> {
  for (const mode of modeNames) {
    const pack = loadPack(mode, packs);
    const problems = [
      ...shape(pack),
      ...deciders(pack, checks[mode] ?? []),
      ...modePage(packs, mode, pack, checks[mode] ?? []),
      ...references(packs, mode, pack),
    ];
    for (const problem of problems) yield `gates/${mode}.toml: ${problem}`;
  }
}

function* shape(pack: Pack): Iterable<string> {
  const gates = gatesOf(pack);
  if (pack.phases.length < fewestPhases) yield `it has fewer than ${fewestPhases} phases.`;
  if (gates.length < fewestGates) yield `it has fewer than ${fewestGates} gates.`;
  for (const kind of missingFrom(
    gates.map((gate) => gate.kind),
    gateKinds,
  ))
    yield `it has no ${kind} gate.`;
  const names = gates.map((gate) => gate.name);
  for (const name of missingFrom(names, pack.task_gates)) yield `task_gates names ${name}, which is not a gate.`;
  for (const name of repeated(pack.phases.map((phase) => phase.name))) yield `two phases are called ${name}.`;
  for (const name of repeated(gates.map((gate) => gate.name))) yield `two gates are called ${name}.`;
  for (const procedure of repeated(gates.map((gate) => oneLine(gate.procedure).toLowerCase())))
    yield `two gates have the same procedure: ${procedure}`;
}

function deciderOf({ name, command }: Gate, checks: string[]): string {
  return checks.includes(name) ? 'check' : command ? 'command' : 'person';
}

function* deciders(pack: Pack, checks: string[]): Iterable<string> {
  const gates = gatesOf(pack);
  for (const gate of gates) {
    const decider = deciderOf(gate, checks);
    if (gate.kind === 'human' && decider !== 'person') yield `the human gate ${gate.name} is decided by a ${decider}.`;
    if (gate.kind !== 'human' && decider === 'person') yield `no check or command decides ${gate.name}.`;
  }
  for (const check of missingFrom(
    gates.map(({ name }) => name),
    checks,
  ))
    yield `the built-in check ${check} has no gate.`;
}

function* modePage(packs: string, mode: string, pack: Pack, checks: string[]): Iterable<string> {
  const path = modePath(mode);
  const { front, body } = readMode(packs, mode);
  if (front.pack !== `gates/${mode}.toml`) yield `${path} is bound to another pack, ${front.pack}.`;
  const listed = tableRows(sectionOf(path, body, 'Gates')).map((cells) => cells.slice(0, 4).join(' | '));
  const actual = pack.phases.flatMap(({ name, gates }) =>
    gates.map((gate) => [name, gate.name, gate.kind, deciderOf(gate, checks)].join(' | ')),
  );
  for (const row of missingFrom(listed, actual)) yield `${path} lacks the row "${row}".`;
  for (const row of [...missingFrom(actual, listed), ...repeated(listed)])
    yield `no gate answers to the row "${row}" of ${path}.`;
}

function* references(packs: string, mode: string, { phases, handoffs }: Pack): Iterable<string> {
  const roles = new Set(phases.flatMap((phase) => phase.roles ?? []));
  for (const role of missingFrom(roleNames(packs), [...roles])) yield `the role ${role} has no card.`;
  for (const { kind, target } of handoffs) {
    if (!seedKinds.some((it) => `${it}_seed` === kind)) yield `the handoff ${kind} has no schema.`;
    if (!modeNames.some((it) => it === target && it !== mode)) yield `the handoff's target ${target} is no other mode.`;
  }
}
