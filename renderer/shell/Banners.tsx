import { CircleAlert, X } from 'lucide-react';
import { useSyncExternalStore, type ReactNode } from 'react';
import type { Campaign } from '#shared/ledger/summary.ts';
import { listSome } from '#shared/text.ts';
import { interruptedWords, signalWords } from '#shared/wording/campaign.ts';
import { hasStalled, useCampaigns } from '../state/campaigns.ts';
import { Button } from '../ui/Button.tsx';
import { Sentence } from '../ui/states.tsx';
import { usePlace } from '../state/address.ts';
import { hasUnsavedDrafts, subscribeToDrafts } from '../state/drafts.ts';
import { runCommand, showCampaign } from '../state/commands.ts';
import { forgetProject, goTo, reportFailure, useProject, useShell } from '../state/shell.ts';

function Banner({
  text,
  onDismiss,
  children,
}: {
  text: string;
  onDismiss?: () => void;
  children?: ReactNode;
}): ReactNode {
  return (
    <div
      role="alert"
      className="flex max-h-[30dvh] shrink-0 flex-wrap items-center gap-x-2 gap-y-1 overflow-y-auto border-b bg-side py-1.5 pr-2 pl-4"
    >
      <CircleAlert aria-hidden size={14} className="shrink-0 text-bad" />
      <p className="min-w-0 flex-1 basis-[70%] md:basis-0 wrap-anywhere">
        <Sentence text={text} />
      </p>
      {children}
      {onDismiss && <Button look="quiet" icon={X} aria-label="Dismiss" onClick={onDismiss} />}
    </div>
  );
}

function withCause({ name, signal }: Campaign): string {
  const cause = signal ? signalWords[signal] : interruptedWords;
  return `${name} (${cause.charAt(0).toLowerCase()}${cause.slice(1)})`;
}

export function Banners(): ReactNode {
  const notice = useShell((shell) => shell.notice);
  const place = usePlace();
  const atRisk = useSyncExternalStore(subscribeToDrafts, hasUnsavedDrafts);
  const project = useProject();
  const { campaigns, stoppedAtStart } = useCampaigns();
  const dismiss = (): void => useCampaigns.setState({ stoppedAtStart: [] });
  const stuck = campaigns.filter(({ id, status }) => hasStalled(status) && stoppedAtStart.includes(id));
  const [first] = stuck;
  const look = (): void => {
    dismiss();
    if (first && stuck.length === 1) reportFailure(showCampaign(first.repo, first.id));
    else goTo('morning');
  };
  return (
    <>
      {notice && <Banner text={notice} onDismiss={() => useShell.setState({ notice: null })} />}
      {atRisk && (
        <Banner text="There is no room to store what you have typed. Send or copy it before you close or reload this page." />
      )}
      {first && (
        <Banner text={`Stopped while you were away: ${listSome(stuck.map(withCause), 3)}.`} onDismiss={dismiss}>
          <Button onClick={look}>
            {stuck.length > 1 ? 'See them all' : first.report ? 'Read the report' : 'Open it'}
          </Button>
        </Banner>
      )}
      {project?.missing && place !== 'morning' && (
        <Banner text={`\`${project.repo}\` has been moved or deleted. Its reports can still be read.`}>
          <Button onClick={() => runCommand('open')}>Open it from its new place</Button>
          <Button onClick={() => reportFailure(forgetProject(project.repo))}>Forget it</Button>
        </Banner>
      )}
    </>
  );
}
