import type { ReactNode } from 'react';
import type { CampaignState } from '#shared/ledger/state.ts';
import { Disclosure } from '../ui/Disclosure.tsx';
import { Output } from '../ui/Output.tsx';

/** Approving a plan from an issue also hands the agent the issue's text, so that can be read first. */
export function IssueNotice({ state: { forge, work } }: { state: CampaignState }): ReactNode {
  if (!forge.issue || !work.goal) return null;
  return (
    <div className="shrink-0">
      <p className="text-soft">
        Anyone may have written the issue and its comments, so read the plan with that in mind.
      </p>
      <Disclosure summary="What the agent is told of the issue">
        <Output label="The issue, as quoted" text={work.goal} />
      </Disclosure>
    </div>
  );
}
