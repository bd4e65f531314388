import type { CampaignFiles } from '#main/system/store/campaign-files.ts';
import { readLedger } from '#main/system/store/ledger-reader.ts';
import { BelayError } from '#shared/errors.ts';
import type { Row } from '#shared/ledger/rows.ts';
import { campaignSubject, mergeSubject, type CampaignState } from '#shared/ledger/state.ts';
import { limits } from '#shared/limits.ts';
import type { CardDraft, Findings, Source } from '#shared/schemas/knowledge.ts';
import { fenced, keepStart } from '#shared/text.ts';
import type { WorkspaceGit } from '../workspace/workspace-git.ts';
import { splitBlocks, type Block } from './blocks.ts';
import { fileSeed } from './inbox.ts';
import { proposeCards, type Proposal } from './proposals.ts';

type Evidence = Pick<CardDraft, 'receipts' | 'commits'>;

interface Offer extends Block, Evidence {
  source: Source;
}

/** The agent's blocks, each once, with the receipts and commits of the task that it was working on. */
function offersIn(rows: Row[]): Offer[] {
  const offers = new Map<string, Offer>();
  let task: string | undefined;
  let evidence: Evidence = { receipts: [], commits: [] };
  for (const row of rows) {
    if (row.type === 'turn_started' && row.task !== task) {
      task = row.task;
      evidence = { receipts: [], commits: [] };
    }
    if (row.type === 'receipt' && ![campaignSubject, mergeSubject].includes(row.subject))
      evidence.receipts.push(row.seq);
    if (row.type === 'committed') evidence.commits.push(row.commit);
    if (row.type !== 'turn_ended') continue;
    for (const block of splitBlocks(row.text).blocks)
      if (block.text && !offers.has(block.text)) offers.set(block.text, { ...block, ...evidence, source: 'agent' });
  }
  return [...offers.values()].slice(0, limits.blocksPerCampaign);
}

function lesson({ text, source, receipts, commits }: Offer): Proposal {
  const [first = '', ...rest] = text.split('\n');
  const title = first.replace(/^(#+|title:)\s+/i, '').trim();
  const fits = title.length <= limits.cardTitleChars;
  const body = keepStart(fits ? rest.join('\n').trim() : text, limits.lessonChars);
  return { source, draft: { kind: 'lesson', title: fits ? title : `${title.slice(0, 80)}…`, body, receipts, commits } };
}

/** Files the seeds. One that is refused becomes a card, so that the idea is not lost. */
async function fileSeeds({ start, head }: CampaignState, git: WorkspaceGit, offers: Offer[]): Promise<Proposal[]> {
  if (offers.length === 0) return [];
  const { amongPaths, readSeed } = await import('./seed-input.ts');
  const onBranch = amongPaths([...(await git.files(head.tree)).paths]);
  return offers.flatMap((offer) => {
    try {
      fileSeed(start.repo, readSeed(offer.text, onBranch), { source: offer.source, from: start.id });
      return [];
    } catch (error) {
      if (!(error instanceof BelayError)) throw error;
      const quoted = fenced(keepStart(offer.text, limits.lessonChars / 2), 'json');
      const remedy = 'To hand it over, mend it in a file and run `belay handoff FILE`.';
      return lesson({
        ...offer,
        text: ['A seed that could not be filed', fenced(error.message), remedy, quoted].join('\n\n'),
      });
    }
  });
}

/** Turns what a campaign learned into proposed cards and waiting seeds. */
export async function collect(
  state: CampaignState,
  files: CampaignFiles,
  git: WorkspaceGit,
  findings: Findings,
): Promise<void> {
  const offers = offersIn(readLedger(files.ledger).rows);
  const derivedSeeds = findings.seeds.map((seed): Offer => ({
    kind: 'seed',
    text: JSON.stringify(seed, null, 2),
    source: 'ledger',
    receipts: [],
    commits: [],
  }));
  const proposals: Proposal[] = [
    ...findings.cards.map((draft) => ({ draft, source: 'ledger' as const })),
    ...offers.filter(({ kind }) => kind === 'lesson').map(lesson),
  ];
  try {
    proposals.push(
      ...(await fileSeeds(state, git, [...derivedSeeds, ...offers.filter(({ kind }) => kind === 'seed')])),
    );
  } finally {
    proposeCards(state.start.repo, state.start.id, files, proposals);
  }
}
