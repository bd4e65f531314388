import { summaryOfCampaign } from '#main/engine/reports/summary.ts';
import { printable } from '#main/system/platform/printable.ts';
import { projectSecrets } from '#main/system/secrets/granted.ts';
import { allSpellings, redact } from '#main/system/secrets/redact.ts';
import { scanText } from '#main/system/secrets/scanner.ts';
import { BelayError } from '#shared/errors.ts';
import { withoutReferences } from '#shared/forge/references.ts';
import type { Destination } from '#shared/forge/rows.ts';
import { statusOfWork } from '#shared/ledger/merges.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import { isTicked } from '#shared/tasks/state.ts';
import { formatBytes, oneLine } from '#shared/text.ts';
import { fillIn } from './template.ts';

const leastBytes = 3000;

interface Setting {
  destination: Destination;
  /** The pull request's present text, or else the repository's template. */
  around: string;
  bodyBytes: number;
}

export async function pullRequestText(
  state: CampaignState,
  { destination, around, bodyBytes }: Setting,
): Promise<{ title: string; body: string }> {
  const secrets = await secretsIn(state);
  const link = issueLine(state, destination);
  const bytes = bodyBytes - Buffer.byteLength(fillIn(around, { summary: link, evidence: '' })) - 16;
  if (bytes < leastBytes)
    throw new BelayError(
      'forge',
      `The pull request’s own text, or the repository’s template, leaves no room for the evidence within the forge’s ${formatBytes(bodyBytes)}. Shorten it, then try again.`,
    );
  const { summary, evidence } = summaryOfCampaign(state, { bytes, secrets });
  const title = Array.from(withoutReferences(oneLine(redact(printable(titleOf(state)), secrets))));
  return {
    title: title.slice(0, limits.pullRequestTitleChars).join(''),
    body: fillIn(around, { summary: [link, summary].filter(Boolean).join('\n\n'), evidence }),
  };
}

function titleOf({ forge, work, research, start }: CampaignState): string {
  const heading = /^\uFEFF?# +(?:(?:implementation )?(?:plan|tasks): *)?(.+)/im.exec(work.track?.plan ?? '')?.[1];
  const named = heading && !/^(implementation )?(plan|tasks)\s*$/i.test(heading) && heading;
  return forge.issue?.title || research.spec?.goal || named || start.name;
}

/** The one reference that a forge is meant to act on. */
export function issueLine(state: CampaignState, { forge, repo }: Destination): string {
  const { issue } = state.forge;
  if (!issue) return '';
  const isDone = statusOfWork(state).status === 'ready' && state.work.tasks.every(isTicked);
  if (issue.forge !== forge) return `For <${issue.url}>.`;
  const name = `${issue.repo === repo ? '' : issue.repo}#${issue.number}`;
  return isDone ? `Closes ${name}.` : `Part of ${name}. Not every task is done, so merging this leaves the issue open.`;
}

/** What the user granted, and whatever else looks like a credential in what the agent said. */
async function secretsIn({ start, work, research, commits, verdicts }: CampaignState): Promise<string[]> {
  const texts: string[] = [];
  JSON.stringify(
    [work.tasks, research.experiments, commits, verdicts['clean-checkout']?.facts.doubts],
    (_, value: unknown) => {
      if (typeof value === 'string') texts.push(value);
      return value;
    },
  );
  const found = await scanText('', texts.join('\n'));
  return allSpellings([...projectSecrets(start.repo), ...found.map(({ kind, text }) => ({ name: kind, value: text }))]);
}
