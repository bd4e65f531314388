import { quote } from 'shell-quote';
import { printable } from '#main/system/platform/printable.ts';
import type { Review, ReviewedTask } from '#shared/api/review.ts';
import { isDoubt } from '#shared/policy/attention.ts';
import { yardsticksToShow } from '#shared/policy/review.ts';
import { slicesOf } from '#shared/policy/slices.ts';
import { listSome, oneLine, plural, shortHash } from '#shared/text.ts';
import { describeProof, doubtLine, evidenceLines, lineWords, type EvidenceLine } from '#shared/wording/evidence.ts';
import { failureWords, leftOutWords, riskWords, sizeChange } from '#shared/wording/review.ts';
import { campaignText, summaryText } from './campaign-text.ts';
import { columns, marked, paint } from './terminal.ts';

const mostFilesListed = 40;

/** Each is kept to one line, so that an agent's words cannot pass for a line of Belay's. */
function linesText(lines: EvidenceLine[], tip: string | undefined, indent = ''): string {
  return lines
    .map(
      (line) => indent + (line.nested ? '  ' : '') + marked({ tone: line.tone, text: oneLine(lineWords(line, tip)) }),
    )
    .join('\n');
}

function evidenceText(tasks: ReviewedTask[], tip: string | undefined): string {
  return slicesOf(tasks)
    .flatMap((slice) => {
      const [first] = slice;
      const lines = linesText(evidenceLines(slice), tip, '  ');
      if (!lines && !first.commit) return [];
      const title = `Task ${slice.map(({ id }) => id).join(', ')} ${first.proof ?? 'open'}${first.evidence ? '' : `. ${describeProof(first)}`}`;
      return [printable(title), lines].filter(Boolean);
    })
    .join('\n');
}

export function reviewText(review: Review): string {
  const tip = review.commits.at(-1)?.commit;
  const { files, merge, branch, id } = review;
  const base = merge?.into ?? review.base;
  // Three dots would show what is left out too, and cannot name a base that is gone.
  const plain = merge?.left_out.length === 0 && !merge.obstacle && !review.unmerged;
  const range = plain ? `${base}...${branch}` : `${shortHash(merge?.since ?? '')} ${shortHash(tip ?? '')}`;
  const into = base === review.base ? '' : ` --into ${quote([base])}`;
  const section = (title: string, body: string): string => body && `${paint('bold', title)}\n${body}`;
  const fileRows = files
    .slice(0, mostFilesListed)
    .map(({ status, path, oldPath, before, after, added, removed, binary, risks, generated }) => [
      status,
      binary ? sizeChange({ before, after }) : `+${added} -${removed}`,
      status === 'renamed' ? `${oldPath} → ${path}` : path,
      [...risks.map((risk) => riskWords[risk]), ...(generated ? ['Generated'] : [])].join(', '),
    ]);
  const mergeLines = merge && [
    merge.left_out.length > 0 && marked({ tone: 'warning', text: oneLine(leftOutWords(merge)) }),
    merge.conflicts.length > 0 &&
      marked({ tone: 'bad', text: `It conflicts with ${base} in ${listSome(merge.conflicts)}.` }),
    merge.failure && marked({ tone: 'bad', text: oneLine(failureWords(base, merge.failure)) }),
    merge.clean &&
      !merge.failure &&
      marked({
        tone: 'good',
        text: `${review.unmerged ? 'The rest' : 'It'} merges cleanly into ${base}. ${merge.judged ? 'That exact tree has passed the gates.' : 'The gates will run on the result.'}`,
      }),
    merge.obstacle && marked({ tone: 'warning', text: merge.obstacle }),
  ];
  return [
    review.status === 'ready' || review.unmerged ? summaryText(review) : campaignText(review),
    section('Doubts', linesText(review.needs_a_person.filter(isDoubt).map(doubtLine), tip)),
    section(
      'Why tests were changed',
      linesText(
        yardsticksToShow(review.yardsticks, review.tasks).flatMap(({ task, reason, moved }): EvidenceLine[] => [
          { tone: 'plain', text: `Task ${task}. The agent says: ${reason}` },
          ...moved.map((text) => ({ tone: 'warning' as const, text, nested: true })),
        ]),
        tip,
      ),
    ),
    section(
      'Needs a person',
      review.needs_a_person
        .filter((entry) => !isDoubt(entry))
        .map(({ task, title, proof, note }) =>
          printable(oneLine(`[ ] ${task} ${title} (${proof})${note ? `: ${note}` : ''}`)),
        )
        .join('\n'),
    ),
    section(
      'Your commits, which no task’s proof covers',
      review.commits
        .filter(({ by_hand }) => by_hand)
        .map(({ commit, subject }) => printable(oneLine(`${shortHash(commit)} ${subject}`)))
        .join('\n'),
    ),
    section('Evidence', evidenceText(review.tasks, tip)),
    section(
      'Gates',
      review.gates
        .map(({ gate, verdict, reason }) =>
          marked({ tone: verdict === 'pass' ? 'good' : 'bad', text: `${gate}: ${reason}` }),
        )
        .join('\n'),
    ),
    section(
      'Screenshots and traces',
      review.artifacts
        .slice(-mostFilesListed)
        .map(({ subject, gate, name, path }) => printable(`  ${oneLine(`${gate} (${subject}): ${name}`)}\n    ${path}`))
        .join('\n'),
    ),
    section(
      `${plural(files.length, 'file')}${review.unmerged ? ' not merged yet' : ''}, riskiest first`,
      columns(fileRows, '  ') +
        (files.length > mostFilesListed ? `\n  and ${files.length - mostFilesListed} more` : ''),
    ),
    section('Merge', mergeLines?.filter(Boolean).join('\n') ?? ''),
    merge &&
      printable(`Read the diff: git diff ${range}${merge.clean ? `\nMerge it:      belay merge ${id}${into}` : ''}`),
  ]
    .filter(Boolean)
    .join('\n\n');
}
