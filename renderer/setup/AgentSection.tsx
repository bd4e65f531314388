import { useState, type ReactNode } from 'react';
import type { Project } from '#shared/api/projects.ts';
import { api } from '../api.ts';
import { Button } from '../ui/Button.tsx';
import { Section } from '../ui/layout.tsx';
import { ToneMark } from '../ui/marks.tsx';
import { Alert, Loading } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { ModelChooser } from './ModelChooser.tsx';
import { useAgentSetup } from './store.ts';

export function AgentSection({ project: { repo, demo } }: { project: Project }): ReactNode {
  const { data: setup, error, mutate } = useAgentSetup(repo);
  const [changing, setChanging] = useState(false);
  const [note, setNote] = useState<string>();
  const action = useAction();
  if (!setup) return error ? null : <Loading text="Looking for an agent and a model…" />;
  const { agent, agents, model, payer, problem } = setup;
  const choosable = agent === 'opencode' && !demo;
  const onChosen = async (kept?: string): Promise<void> => {
    await mutate();
    setNote(kept);
    setChanging(false);
  };
  return (
    <Section title="Agent and model">
      <div className="card divide-y">
        <div className="flex items-center gap-3 p-3.5">
          <select
            aria-label="Agent"
            value={agent}
            className="control w-32"
            onChange={({ target }) =>
              action.run(() => api.models.chooseAgent({ agent: target.value }).then(() => mutate()))
            }
          >
            {agents.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
          <div className="min-w-0 flex-1">
            <p className="truncate font-medium">{model ?? (choosable ? 'No model yet' : 'The agent’s own model')}</p>
            <p className="text-xs text-soft">
              {payer
                ? `Who pays: ${payer}.`
                : choosable && (model ? 'There is no key for it yet.' : 'Choose one of the four ways below.')}
            </p>
          </div>
          {choosable && !problem && (
            <Button onClick={() => setChanging(!changing)}>{changing ? 'Keep it' : 'Change model'}</Button>
          )}
        </div>
        {choosable && (problem || changing) && (
          <div className="p-3.5">
            <ModelChooser onChosen={onChosen} />
          </div>
        )}
        {note && (
          <p className="flex gap-2 p-3.5">
            <ToneMark tone="warning" /> {note}
          </p>
        )}
      </div>
      <Alert problem={action.problem ?? (!choosable && problem ? { message: problem } : null)} />
    </Section>
  );
}
