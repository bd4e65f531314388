import { printable } from '#main/system/platform/printable.ts';
import type { Review } from '#shared/api/review.ts';
import { listSome, plural } from '#shared/text.ts';
import { riskWords } from '#shared/wording/review.ts';
import { campaignText, summaryText } from './campaign-text.ts';
import { columns, marked, paint } from './terminal.ts';

const mostFilesListed = 40;

export function reviewText(review: Review): string {
  const { files, merge, base, branch, id } = review;
  const section = (title: string, body: string): string => body && `${paint('bold', title)}\n${body}`;
  const fileRows = files
    .slice(0, mostFilesListed)
    .map(({ status, path, oldPath, added, removed, risks, generated }) => [
      status,
      `+${added} -${removed}`,
      status === 'renamed' ? `${oldPath} → ${path}` : path,
      [...risks.map((risk) => riskWords[risk]), ...(generated ? ['Generated'] : [])].join(', '),
    ]);
  const mergeLines = merge && [
    merge.conflicts.length > 0 &&
      marked({ tone: 'bad', text: `It conflicts with ${base} in ${listSome(merge.conflicts)}.` }),
    merge.clean &&
      marked({
        tone: 'good',
        text: `It merges cleanly into ${base}. ${merge.judged ? 'That exact tree has passed the gates.' : 'The gates will run on the result.'}`,
      }),
    merge.obstacle && marked({ tone: 'warning', text: merge.obstacle }),
  ];
  return [
    review.status === 'ready' ? summaryText(review) : campaignText(review),
    section(
      'Gates',
      review.gates
        .map(({ gate, verdict, reason }) =>
          marked({ tone: verdict === 'pass' ? 'good' : 'bad', text: `${gate}: ${reason}` }),
        )
        .join('\n'),
    ),
    section(
      'Moved yardsticks',
      review.yardsticks
        .map(({ task, reason, moved }) =>
          marked({ tone: 'warning', text: [`Task ${task}. The agent says: ${reason}`, ...moved].join('\n') }),
        )
        .join('\n'),
    ),
    section(
      'Needs a person',
      review.needs_a_person
        .map(({ task, title, proof, note }) => printable(`[ ] ${task} ${title} (${proof})${note ? `: ${note}` : ''}`))
        .join('\n'),
    ),
    section(
      `${plural(files.length, 'file')}, riskiest first`,
      columns(fileRows, '  ') +
        (files.length > mostFilesListed ? `\n  and ${files.length - mostFilesListed} more` : ''),
    ),
    section('Merge', mergeLines?.filter(Boolean).join('\n') ?? ''),
    merge &&
      printable(
        `Read the diff: git diff ${base}...${branch}${merge.clean ? `\nMerge it:      belay merge ${id}` : ''}`,
      ),
  ]
    .filter(Boolean)
    .join('\n\n');
}
