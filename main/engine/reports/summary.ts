import { printable } from '#main/system/platform/printable.ts';
import { redact } from '#main/system/secrets/redact.ts';
import type { ProvedChange } from '#shared/api/prove.ts';
import type { ReviewedTask } from '#shared/api/review.ts';
import { researchDoubts } from '#shared/autoresearch/doubts.ts';
import { inert } from '#shared/forge/references.ts';
import { statusOfWork } from '#shared/ledger/merges.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { isDoubt, needsAPerson } from '#shared/policy/attention.ts';
import { hasPassed, reviewedTasks } from '#shared/policy/review.ts';
import { slicesOf } from '#shared/policy/slices.ts';
import type { Doubt } from '#shared/proof/doubts.ts';
import type { Evidence } from '#shared/proof/evidence.ts';
import { keepStart, listSome, shortHash } from '#shared/text.ts';
import { proofTally } from '#shared/wording/campaign.ts';
import { describeProof, kindWords, mutantTally, ownerWords } from '#shared/wording/evidence.ts';
import { closingHeadline, formatScore, verdictWords } from '#shared/wording/research.ts';
import { fitSections, type Section } from './sections.ts';

// The review in brief, as a forge shows it: in a pull request, or in a CI job's summary.

/** Makes anyone's words safe to publish. Nothing but Belay's own words gets into a summary any other way. */
type Safe = (text: string) => string;

const entryChars = 1000;
const jobSummaryBytes = 1_000_000;

const safely =
  (secrets: readonly string[]): Safe =>
  (text) =>
    inert(keepStart(redact(printable(text), secrets), entryChars));

const placed = ({ path, line }: Pick<Doubt, 'path' | 'line'>): string =>
  path ? ` (${path}${line ? `:${line}` : ''})` : '';

function doubtText(doubt: Pick<Doubt, 'text' | 'path' | 'line'> & { kind: keyof typeof kindWords }): string {
  const fromModel = doubt.kind === 'finding' || doubt.kind === 'unmet_criterion';
  return `${fromModel ? 'A model objects' : kindWords[doubt.kind]}: ${doubt.text}${placed(doubt)}`;
}

/** `red` is what failed before the code was written. It stands in where the old source could not even load the tests. */
function evidenceBullets(evidence: Evidence, safe: Safe, red: string[] = []): string[] {
  const { failedBefore, mutation, exitCodesOnly, excused, opinion } = evidence;
  const met = opinion?.criteria.filter((it) => it.met).length;
  const catchers = [...new Set(mutation.mutants.flatMap(({ fate, test }) => (fate === 'caught' && test) || []))];
  const lines = [
    failedBefore.length > 0 && `Failed without the change, and passed with it: ${listSome(failedBefore, 10)}`,
    failedBefore.length === 0 &&
      evidence.needed &&
      red.length > 0 &&
      `Failed before the code was written: ${listSome(red, 10)}`,
    mutation.mutants.length > 0 && `Planted faults (mutants): ${mutantTally(mutation.mutants)}.`,
    catchers.length > 0 && `Caught by: ${listSome(catchers, 10)}`,
    mutation.note,
    ...mutation.mutants
      .filter(({ fate }) => fate === 'survived')
      .map((it) => `A mutant survived: ${it.description}${placed(it)}`),
    exitCodesOnly && 'There was no report of single tests, so exit codes decided.',
    excused.length > 0 && `Excused, since they failed before it too: ${listSome(excused)}`,
    opinion && `Second opinion, a model’s word: ${met} of ${opinion.criteria.length} criteria met.`,
  ];
  return lines.flatMap((line) => (line ? `- ${safe(line)}` : []));
}

const row = (cells: string[]): string => `| ${cells.join(' | ')} |`;
const tableHead = (...names: string[]): string => `${row(names)}\n${row(names.map(() => '---'))}`;
const unlessEmpty = (section: Section): Section[] => (section.entries.length > 0 ? [section] : []);

export function summaryOfChanges(changes: ProvedChange[]): string {
  const safe = safely([]);
  const entries = changes.map(({ from, to, proof, subject, reason, doubts, evidence }) =>
    [
      `### ${shortHash(from)}..${shortHash(to)} ${proof}: ${safe(subject)}\n`,
      `- ${safe(reason)}`,
      ...(evidence ? evidenceBullets(evidence, safe) : []),
      ...doubts.map((doubt) => `- ${safe(doubtText(doubt))}`),
    ].join('\n'),
  );
  return fitSections([{ lead: '', entries, joint: '\n\n', rank: 0 }], jobSummaryBytes).join('');
}

/** What was done, and what that rests on. A template may have a place for each. */
export function summaryOfCampaign(
  state: CampaignState,
  { bytes, secrets }: { bytes: number; secrets: readonly string[] },
): { summary: string; evidence: string } {
  const safe = safely(secrets);
  const tasks = reviewedTasks(state);
  const above = [
    { lead: standing(state, safe), entries: [], rank: 0 },
    ...taskTable(tasks, safe),
    ...experimentTable(state, safe),
    ...doubtList(state, safe),
    ...commitsByHand(state, safe),
  ];
  const texts = fitSections([...above, ...evidenceList(state, tasks, safe)], bytes);
  return { summary: texts.slice(0, above.length).join('\n\n'), evidence: texts.slice(above.length).join('\n\n') };
}

function standing(state: CampaignState, safe: Safe): string {
  const { start, head, work, verdicts } = state;
  const { status } = statusOfWork(state);
  const tip = shortHash(head.commit);
  const result =
    start.mode === 'autoresearch' && status === 'ready'
      ? [closingHeadline(state), verdicts['final-comparison']?.reason ?? ''].map(safe)
      : [];
  return [
    'A coding agent wrote this. Each verdict comes from commands that Belay ran, and a model’s word is labelled.',
    ...result,
    work.tasks.length > 0 && `Tasks: ${proofTally(work.tasks)}.`,
    status !== 'ready' && '**The campaign has not finished.**',
    hasPassed(state, head.tree)
      ? `The whole suite passed on a clean checkout of ${tip}.`
      : `Belay has not seen the whole suite pass on a clean checkout of ${tip}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function taskTable(tasks: ReviewedTask[], safe: Safe): Section[] {
  const entries = tasks.map((task) =>
    row([safe(`${task.id}: ${keepStart(task.title, 200)}`), `**${task.proof ?? 'open'}**`, describeProof(task)]),
  );
  return unlessEmpty({ lead: tableHead('Task', 'Proof', 'Meaning'), entries, rank: 2 });
}

function experimentTable({ research: { experiments, spec } }: CampaignState, safe: Safe): Section[] {
  const entries = experiments.flatMap(({ id, hypothesis, judged }) => {
    if (!judged) return [];
    const { verdict, confirmed, value } = judged;
    const words = verdict === 'keep' ? `**Kept**${confirmed ? '' : ', unconfirmed'}` : verdictWords[verdict];
    return row([safe(id), safe(keepStart(hypothesis, 300)), words, value === null ? '' : formatScore(value)]);
  });
  const lead = tableHead('Experiment', 'Hypothesis, in the agent’s words', 'Verdict', safe(spec?.metric ?? 'Score'));
  return unlessEmpty({ lead, entries, rank: 2 });
}

function doubtList(state: CampaignState, safe: Safe): Section[] {
  const lines = [
    ...needsAPerson(state).flatMap((it) => {
      if (isDoubt(it)) return `${ownerWords(it)}. ${doubtText(it)}`;
      return it.note ? `${ownerWords(it)}. ${kindWords[it.kind]}. The agent says: ${it.note}` : [];
    }),
    ...researchDoubts(state).map(
      (it) => `${it.task ? `Experiment ${it.task}` : 'The whole research'}. ${doubtText(it)}`,
    ),
  ];
  return unlessEmpty({ lead: '### Doubts\n', entries: [...new Set(lines)].map((line) => `- ${safe(line)}`), rank: 1 });
}

function commitsByHand({ commits }: CampaignState, safe: Safe): Section[] {
  const entries = commits.flatMap(({ commit, subject, byHand }) =>
    byHand ? `- ${shortHash(commit)} ${safe(subject)}` : [],
  );
  return unlessEmpty({ lead: '### Made or rewritten by people, after any proof\n', entries, rank: 3 });
}

function evidenceList({ receipts }: CampaignState, tasks: ReviewedTask[], safe: Safe): Section[] {
  const reds = new Map(
    receipts.flatMap((it) => (it.gate === 'red' && it.verdict === 'pass' ? [[it.subject, it.facts.names]] : [])),
  );
  const entries = slicesOf(tasks).flatMap((slice) => {
    const [{ id, evidence, proof }] = slice;
    const bullets = [
      ...(evidence ? [`- ${safe(evidence.reason)}`, ...evidenceBullets(evidence, safe, reds.get(id))] : []),
      ...slice.flatMap(({ note }) => (note ? `- The agent’s note, which nothing has checked: ${safe(note)}` : [])),
    ];
    const title = `**Task ${safe(slice.map(({ id }) => id).join(', '))}: ${proof}**`;
    return bullets.length > 0 ? `${title}\n\n${bullets.join('\n')}` : [];
  });
  return unlessEmpty({ lead: '### Evidence', entries, joint: '\n\n', rank: 4 });
}
