import { appendFileSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse, stringify } from 'smol-toml';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { modes } from '#main/engine/modes/index.ts';
import { installed } from '#main/system/platform/installation.ts';
import { checkPacks } from './check.ts';
import { deploy, receiptName } from './deploy.ts';

let folder, subject;
const at = (path) => join(subject.packs, path);

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'belay-test-'));
  const checks = Object.fromEntries(Object.entries(modes).map(([name, mode]) => [name, Object.keys(mode.checks)]));
  subject = { packs: join(folder, 'packs'), docsGlossary: join(folder, 'glossary.md'), checks };
  cpSync(installed('packs'), subject.packs, { recursive: true });
  cpSync(installed('docs', 'glossary.md'), subject.docsGlossary);
});
afterEach(() => rmSync(folder, { recursive: true }));

// Each of these makes a mutation of the copy.
const rewrite = (path, change) => () => {
  const before = readFileSync(at(path), 'utf8');
  const after = change(before);
  if (after === before) throw new Error(`The mutation left ${path} as it was.`);
  writeFileSync(at(path), after);
};
const swap = (path, from, to) => rewrite(path, (text) => text.replace(from, to));
const append = (path, text) => () => appendFileSync(at(path), text);
const remove = (path) => () => rmSync(at(path));
const edit = (read, write) => (path, change) =>
  rewrite(path, (text) => {
    const value = read(text);
    change(value);
    return write(value);
  });
const json = edit(JSON.parse, JSON.stringify);
const toml = edit(parse, stringify);
const all =
  (...mutations) =>
  () =>
    mutations.forEach((mutate) => mutate());
const bothCards = (from, to) => all(swap('modes/autodev.md', from, to), swap('modes/autoresearch.md', from, to));
const afterDeploying = (mutate) => () => {
  deploy(subject.packs, (subject.deployed = join(folder, 'deployed')));
  mutate();
};
/** Matches the words however they are wrapped. */
const wrapped = (words) => new RegExp(words.replaceAll(' ', '\\s+'));
const gates = (pack) => pack.phases.flatMap((phase) => phase.gates);

const core = 'director-core.md';
const card = 'modes/autodev.md';
const command = 'commands/auto-execute.md';
const examples = 'schemas/seed-examples.json';
const receipt = 'schemas/receipt.schema.json';
const rows = 'schemas/ledger-row.schema.json';
const skill = '../deployed/skills/director-core/SKILL.md';
const deployReceipt = `../deployed/${receiptName}`;
const start = '<!-- DIRECTOR-SPINE v1 START -->';
const end = '<!-- DIRECTOR-SPINE v1 END -->';
const recordSentence = wrapped('You record the result in the ledger before you go on\\.');
const clauses = [
  ['Only the director writes', 'one writer'],
  ['has one role and one row', 'dispatches'],
  ['briefs cite files', 'dispatches'],
  ['Durable state is on disk', 'durable state'],
  ['or a mode switch', 'durable state'],
  ['Verdicts come from commands', 'verdicts'],
  ['only a human promotes', 'verdicts'],
];
const lockedTerms = ['director', 'mode', 'autodev', 'autoresearch', 'campaign', 'gate pack'];
const blocked = ['belay', 'telaio', 'Piccolissimo', 'Altissimo', 'harmoniqs', 'spartito', 'conductor', 'autobuild'];

const packMutations = (mode) => {
  const pack = (change) => toml(`gates/${mode}.toml`, change);
  const page = `modes/${mode}.md`;
  const extra = { name: 'extra', kind: 'human', owner: 'human', procedure: 'Look.' };
  return [
    ['a gate with no owner', pack((it) => delete gates(it)[0].owner), 'phases[0].gates[0].owner'],
    ['an unknown key', pack((it) => (it.phases[0].colour = 'red')), 'unknown key phases[0].colour'],
    ['a gate that the card lacks', pack((it) => it.phases[0].gates.push(extra)), 'extra | human | person"'],
    ['a row that the pack lacks', pack((it) => it.phases.at(-1).gates.pop()), 'no gate answers to the row'],
    ['a row with the wrong decider', swap(page, /(`baseline`.*)check/, '$1person'), 'baseline | mechanical | person'],
    ['a card bound to another pack', swap(page, /^pack: .*/m, 'pack: gates/x.toml'), 'bound to another pack'],
    ['a gate that nothing decides', () => subject.checks[mode].shift(), 'no check or command decides'],
    ['a check with no gate', () => subject.checks[mode].push('stray'), 'check stray has no gate'],
    ['a human gate with a command', pack((it) => (gates(it).at(-1).command = 'true')), 'decided by a command'],
    ['two phases', pack((it) => it.phases.splice(2)), 'fewer than 3 phases'],
    [
      'too few gates',
      pack((it) => it.phases.forEach((phase, index) => phase.gates.splice(index < 4 ? 1 : 0))),
      'fewer than 5 gates',
    ],
    ...['mechanical', 'derived', 'human'].map((kind) => [
      `no ${kind} gate`,
      pack((it) => it.phases.forEach((phase) => (phase.gates = phase.gates.filter((gate) => gate.kind !== kind)))),
      `no ${kind} gate`,
    ]),
    ['a gate’s name twice', pack((it) => (gates(it)[1].name = 'baseline')), 'two gates are called baseline'],
    ['a phase’s name twice', pack((it) => (it.phases[1].name = it.phases[0].name)), 'two phases are called'],
    [
      'a procedure twice',
      pack((it) => (gates(it).at(-1).procedure = gates(it)[0].procedure.toUpperCase())),
      'the same procedure',
    ],
    ['a role with no card', pack((it) => it.phases[0].roles.push('critic')), 'critic has no card'],
    ['an unknown handoff', pack((it) => (it.handoffs[0].kind = 'rumour_seed')), 'rumour_seed has no schema'],
    ['a handoff to nowhere', pack((it) => (it.handoffs[0].target = 'copilot')), 'no other mode'],
  ].map(([name, ...rest]) => [`${mode}: ${String(name)}`, ...rest]);
};

const mutations = {
  mode_card_spine_parity: [
    ['no START', swap(card, start, ''), 'exactly one'],
    ['no END', swap('modes/autoresearch.md', end, ''), 'exactly one'],
    ['a second pair', append(card, `${start}\n${end}\n`), 'exactly one'],
    ['END before START', all(swap(card, end, ''), swap(card, start, `${end}\n${start}`)), 'exactly one'],
    ['another version', swap(card, 'v1 START', 'v2 START'), 'exactly one'],
    ['one more space in a spine', swap(card, 'You are the director', 'You are  the director'), 'byte for byte'],
    ['one more space by a marker', swap(card, 'v1 START -->', 'v1 START  -->'), 'byte for byte'],
    ...['plan', 'dispatch', 'analyze', 'record'].flatMap((verb) => [
      [`a spine without "${verb}"`, bothCards(wrapped(`You ${verb}`), 'You skip'), `verb "${verb}"`],
      [
        `a core without "${verb}"`,
        rewrite(core, (text) => text.replace(new RegExp(`\\b${verb}\\b`, 'gi'), 'skip')),
        `verb "${verb}"`,
      ],
    ]),
    ['a verb in a comment', bothCards(recordSentence, '<!-- $& -->'), 'verb "record"'],
    [
      'a verb in a heading',
      bothCards(recordSentence, '\n\n# You record the result in the ledger at once.'),
      'verb "record"',
    ],
    ['a verb as a keyword', bothCards(recordSentence, 'Record.'), 'verb "record"'],
    ['a clause in a code block', bothCards('Only the director', '    Only the director'), 'one writer'],
    ...clauses.flatMap(([words, name]) => [
      [`a spine without "${words}"`, bothCards(wrapped(words), 'and so on'), name],
      [`a core without "${words}"`, swap(core, wrapped(words), 'and so on'), name],
    ]),
    ['a spine without the ledger’s rule', bothCards('ledger.jsonl', 'diary.txt'), 'lacks the rule'],
    ['a core that rewords the rule', swap(core, 'is the file', 'is'), 'verbatim'],
  ],

  gate_pack_mapping_complete: [...packMutations('autodev'), ...packMutations('autoresearch')],

  handoff_roundtrip_pass: [
    ['three valid seeds', json(examples, (it) => it.valid.splice(3)), 'fewer than 4'],
    ['a valid seed counted twice', json(examples, (it) => (it.valid[1] = it.valid[0])), 'fewer than 4'],
    ['two bad seeds', json(examples, (it) => it.refused.splice(2)), 'fewer than 3'],
    ['no seed with the other’s fields', json(examples, (it) => it.refused.splice(0, 2)), 'carries the other'],
    ['a template that drops a field', swap('handoffs/issue.md', '{{suggested_repo}}', 'this'), 'valid[0] does not'],
    ['a template that drops the evidence', swap('handoffs/hypothesis.md', /## Evidence.*/s, ''), 'valid[2] does not'],
    ['a schema that refuses a valid seed', swap('handoffs/issue.schema.json', '"PRD"', '"epic"'), 'valid[1] does not'],
    [
      'a schema that lets the other’s fields in',
      json('handoffs/issue.schema.json', (it) => delete it.additionalProperties),
      'refused[0] is accepted',
    ],
    [
      'a refusal at another path',
      json(examples, (it) => (it.refused[2].schema_path = 'issue.schema.json#/required')),
      'without naming',
    ],
  ],

  oss_degradation_clean: [
    ...blocked.map((word) => [word, append(card, `\nSee ${word.toUpperCase()}.\n`), `"${word.toLowerCase()}" on line`]),
    ...['prompts/rules.md', 'gates/autodev.toml', 'roles/copilot.md', 'handoffs/issue.md', 'new.txt'].map((path) => [
      `a blocked string in ${path}`,
      append(path, '\n# Belay\n'),
      `${path} has the blocklisted`,
    ]),
    ['a blocked string in a name', append('autobuild.md', 'Words.'), 'in its name'],
    ['a string added to the blocklist', swap('blocklist.toml', '"belay"', '"belay", "ledger"'), '"ledger" on line'],
    ['a string taken off the blocklist', swap('blocklist.toml', '"telaio", ', ''), 'does not list "telaio"'],
    ...[core, card, command, 'roles/implementer.md'].flatMap((path) => [
      [`bad YAML in ${path}`, swap(path, 'description:', 'description: [:'), `${path}: the front matter`],
      [`no front matter in ${path}`, swap(path, '---\n', ''), `${path}: the front matter`],
    ]),
    ['an unknown skill in front matter', swap(card, '[director-core]', '[other]'), 'skill other'],
    ['an unknown skill in the text', swap(command, wrapped('`director-core` skill'), '`other` skill'), 'skill other'],
    ['a renamed skill', swap(core, 'name: director-core', 'name: core'), 'skill director-core'],
    ['a cited file that is gone', remove(rows), `cites ${rows}`],
    ['a command for no mode', swap(command, 'agent: autodev', 'agent: build'), 'which is no mode'],
    ['a deployed core with another body', afterDeploying(append(skill, 'More.\n')), 'body of the deployed core'],
    ['a deployed core with another key', afterDeploying(swap(skill, 'surface:', 'x: 1\nsurface:')), "front matter's x"],
    [
      'a deployed core with another description',
      afterDeploying(swap(skill, 'The loop that', 'A loop that')),
      "front matter's description",
    ],
    ['no receipt', afterDeploying(remove(deployReceipt)), 'missing or damaged'],
    [
      'a receipt without a file',
      afterDeploying(json(deployReceipt, (it) => delete it.files[command])),
      `no entry for ${command}`,
    ],
    [
      'a receipt without source digests',
      afterDeploying(json(deployReceipt, (it) => (it.files[command].sources = {}))),
      'digest of its source',
    ],
    ['a source changed since', afterDeploying(append(card, '\nMore.\n')), `digest of its source, ${card}`],
    ['a deployed card changed since', afterDeploying(append('../deployed/agents/autodev.md', '.')), "receipt's digest"],
  ],

  naming_record_complete: [
    ...lockedTerms.flatMap((term) => [
      [`no canonical "${term}"`, swap('glossary.md', `**${term}**`, '**other**'), `define "${term}"`],
      [`no "${term}" in the docs`, swap('../glossary.md', `**${term}**`, '**other**'), `define "${term}"`],
      [`another head for "${term}"`, swap('../glossary.md', `**${term}**:`, '$& just'), `begin "${term}"`],
    ]),
    ['a term defined twice', append('glossary.md', '- **mode**: a fashion.\n'), 'define "mode", once'],
    ['no glossary in the docs', remove('../glossary.md'), 'ENOENT'],
    ...['conductor', 'autobuild'].map((name) => [
      `${name} no longer banned`,
      swap('blocklist.toml', name, 'other'),
      `banned name "${name}"`,
    ]),
  ],

  receipt_contract_compatible: [
    ['eight fields', json(receipt, (it) => delete it.properties.sandbox), 'has 8 fields'],
    ['ten fields', json(receipt, (it) => (it.properties.host = it.properties.sandbox)), 'has 10 fields'],
    ['a field with no class', json(receipt, (it) => delete it.properties.sandbox['x-class']), 'classed as neither'],
    ['a field with no reason', json(receipt, (it) => (it.properties.tree['x-reason'] = ' ')), 'tree has no reason'],
    ['six protocol fields', json(receipt, (it) => (it.properties.tree['x-class'] = 'enforcement')), 'fewer than 7'],
    [
      'a new protocol field that rows lack',
      json(receipt, (it) => (it.properties.sandbox['x-class'] = 'protocol')),
      `and not in ${rows}`,
    ],
    ['a row without a field', json(rows, (it) => delete it.definitions.receipt.properties.tree), `and not in ${rows}`],
    [
      'a row with a further field',
      json(rows, (it) => (it.definitions.receipt.properties.host = { type: 'string' })),
      `host is in ${rows}`,
    ],
    [
      'a row with another type',
      json(rows, (it) => (it.definitions.receipt.properties.exit_code.type = 'string')),
      `string in ${rows}`,
    ],
    [
      'a row with another verdict',
      json(rows, (it) => it.definitions.receipt.properties.verdict.enum.push('maybe')),
      '"maybe"',
    ],
    ['a row that may omit a field', json(rows, (it) => it.definitions.receipt.required.pop()), 'does not require'],
    ['a row’s definition that is never used', json(rows, (it) => delete it.allOf), 'does not hold rows'],
    [
      'both schemas drifting from Belay',
      all(
        json(receipt, (it) => (it.properties.gate.type = 'number')),
        json(rows, (it) => (it.definitions.receipt.properties.gate.type = 'number')),
      ),
      'string in the receipts that Belay writes',
    ],
  ],
};

test('the packs meet all six criteria, and so do a copy and its deployment', () => {
  const names = Object.keys(mutations);
  const clean = {
    criteria: Object.fromEntries(names.map((name) => [name, true])),
    problems: Object.fromEntries(names.map((name) => [name, []])),
  };
  expect(checkPacks()).toEqual(clean);
  afterDeploying(() => expect(checkPacks(subject)).toEqual(clean))();
});

describe.each(Object.entries(mutations))('%s fails on', (criterion, cases) => {
  test.each(cases)('%s', (_, mutate, words) => {
    mutate();
    const { criteria, problems } = checkPacks(subject, [criterion]);
    expect([criteria[criterion], problems[criterion].join('\n')]).toEqual([false, expect.stringContaining(words)]);
  });
});

test('a failure of one criterion leaves the others standing', () => {
  swap('glossary.md', '**campaign**', '**run**')();
  expect(Object.values(checkPacks(subject).criteria)).toEqual([true, true, true, true, false, true]);
});
