import { useState, type ReactNode } from 'react';
import type { Project } from '#shared/api/projects.ts';
import { builtInAgentLabel } from '#shared/agents/providers.ts';
import { api } from '../api/client.ts';
import { Button } from '../ui/Button.tsx';
import { Section } from '../ui/layout.tsx';
import { ToneMark } from '../ui/marks.tsx';
import { Alert, Loading, Sentence } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { ModelChooser } from './ModelChooser.tsx';
import { refreshSetup, useAgentSetup } from '../state/setup.ts';

export function AgentSection({ project: { repo, demo } }: { project: Project }): ReactNode {
  const { data: setup, error } = useAgentSetup(repo);
  const [changing, setChanging] = useState(false);
  const [note, setNote] = useState<string>();
  const action = useAction();
  if (!setup) return error ? null : <Loading text="Looking for an agent and a model…" />;
  const { agent, agents, model, payer, problem, warning } = setup;
  const listing = agents.find(({ name }) => name === agent);
  const missing = listing?.source === null;
  const choosable = !!listing?.source && listing.source !== 'config' && !demo;
  // The model in the settings may be another agent's.
  const shown = payer || agent === 'opencode' ? model : null;
  const onChosen = async (kept?: string): Promise<void> => {
    await refreshSetup(repo);
    setNote(kept);
    setChanging(false);
  };
  return (
    <Section title="Agent and model">
      <div className="card divide-y">
        <div className="flex flex-wrap items-center gap-3 p-3.5">
          <select
            aria-label="Agent"
            value={agent}
            className="control w-36"
            onChange={({ target }) =>
              action.run(() => api.models.chooseAgent({ agent: target.value }).then(() => refreshSetup(repo)))
            }
          >
            {agents.map(({ name, source }) => (
              <option key={name} value={name}>
                {source === 'config' ? name : builtInAgentLabel(name)}
              </option>
            ))}
          </select>
          <div className="min-w-0 flex-1 basis-40">
            <p className="truncate font-medium">
              {missing ? 'Not installed' : (shown ?? (choosable && !payer ? 'No model yet' : 'The agent’s own model'))}
            </p>
            <p className="text-xs text-soft">
              {payer
                ? `Who pays: ${payer}.`
                : missing
                  ? `Your npm puts ${listing.adapter} in Belay’s own folder. It is a few hundred MB.`
                  : choosable && (shown && !warning ? 'There is no key for it yet.' : 'Choose one of the ways below.')}
            </p>
          </div>
          {missing && (
            <Button
              look="primary"
              busy={action.busy}
              onClick={() => action.run(() => api.models.install({ agent }).then(() => refreshSetup(repo)))}
            >
              Install {builtInAgentLabel(agent)}
            </Button>
          )}
          {choosable && !problem && (
            <Button onClick={() => setChanging(!changing)}>{changing ? 'Keep it' : 'Change model'}</Button>
          )}
        </div>
        {choosable && (problem || changing) && (
          <div className="p-3.5">
            <ModelChooser key={agent} agent={agent} server={setup.server} onChosen={onChosen} />
          </div>
        )}
        {[note, warning].map(
          (text) =>
            text && (
              <p key={text} className="flex gap-2 p-3.5">
                <ToneMark tone="warning" />{' '}
                <span>
                  <Sentence text={text} />
                </span>
              </p>
            ),
        )}
      </div>
      <Alert problem={action.problem ?? (!choosable && !missing && problem ? { message: problem } : null)} />
    </Section>
  );
}
