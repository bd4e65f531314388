import { useState, type ReactNode } from 'react';
import type { CommandProposal } from '#shared/api/projects.ts';
import { api, useApiEvent } from '../api/client.ts';
import { useDraft } from '../state/drafts.ts';
import { saveProjectSetup } from '../state/setup.ts';
import { Button } from '../ui/Button.tsx';
import { Facts } from '../ui/Facts.tsx';
import { ToneMark } from '../ui/marks.tsx';
import { Alert, Sentence } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';

interface Props {
  repo: string;
  /** Belay has no command that runs the project's tests. */
  needed: boolean;
  /** Gets the keys of the commands that were saved. */
  onApproved?: (keys: string[]) => void;
  onSaved?: () => void;
}

/** Lets the agent work out the commands, and saves them only once the user has approved. */
export function CommandOffer({ repo, needed, onApproved, onSaved }: Props): ReactNode {
  const { value: proposal, set: setProposal } = useDraft<CommandProposal | null>(`proposed commands ${repo}`, null);
  const [progress, setProgress] = useState('');
  const action = useAction();
  useApiEvent('progress', ({ id, line }) => {
    if (id === `commands ${repo}`) setProgress(line.text);
  });
  const ask = async (): Promise<void> => {
    setProgress('Opening the sandbox.');
    setProposal(await api.projects.proposeCommands({ repo }));
  };
  const approve = async ({ commands }: CommandProposal): Promise<void> => {
    await saveProjectSetup(repo, commands);
    setProposal(null);
    onApproved?.(Object.keys(commands));
    onSaved?.();
  };
  const resting = needed ? 'Belay has no command that runs this project’s tests.' : 'Are these the wrong commands?';
  return (
    <div role="group" aria-label="Commands from the agent" className="card w-full space-y-3 p-3.5 text-left">
      <div className="flex items-center justify-between gap-3 max-md:flex-wrap">
        <div className="min-w-0">
          <p aria-live="polite" className="font-medium wrap-anywhere">
            <Sentence text={proposal ? 'The agent proposes these commands.' : action.busy ? progress : resting} />
          </p>
          <p className="text-xs text-soft">
            The agent can work them out in the sandbox, from the CI files and the README. Belay checks them, and nothing
            is saved until you approve.
          </p>
        </div>
        {!proposal && (
          <Button look={needed ? 'primary' : 'plain'} busy={action.busy} onClick={() => action.run(ask)}>
            Ask the agent
          </Button>
        )}
      </div>
      {proposal && (
        <>
          <Facts
            facts={{
              Setup: proposal.commands.setup ? <code>{proposal.commands.setup}</code> : 'None needed',
              Tests: <code>{proposal.commands.test}</code>,
              Checks: proposal.commands.checks?.map((check) => (
                <code key={check} className="block">
                  {check}
                </code>
              )),
            }}
          />
          <p className="flex gap-2">
            <ToneMark tone="good" />
            <span>
              <Sentence text={`Belay ran them. ${proposal.evidence}`} />
            </span>
          </p>
          <div className="flex gap-2">
            <Button look="primary" busy={action.busy} onClick={() => action.run(() => approve(proposal))}>
              {onSaved ? 'Use these commands, and start' : 'Use these commands'}
            </Button>
            <Button onClick={() => setProposal(null)}>Discard</Button>
          </div>
        </>
      )}
      <Alert problem={action.problem} />
    </div>
  );
}
