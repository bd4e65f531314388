import type { ReactNode } from 'react';
import { plural } from '#shared/text.ts';
import { CommandOffer } from '../setup/CommandOffer.tsx';
import { useAgentSetup, useProjectSetup } from '../state/setup.ts';
import { goTo } from '../state/shell.ts';
import { Button } from '../ui/Button.tsx';
import { Facts } from '../ui/Facts.tsx';
import { Alert } from '../ui/states.tsx';

/** What a person should know before they start a campaign. */
export function StartSummary({ repo }: { repo: string }): ReactNode {
  const { data: agent } = useAgentSetup(repo);
  const { data: setup, error } = useProjectSetup(repo);
  const settings = <Button onClick={() => goTo('settings')}>Settings</Button>;
  if (error || agent?.problem)
    return <Alert problem={error ?? { message: 'No model is set up for the agent yet.' }}>{settings}</Alert>;
  if (setup?.lacksTestCommand) return <CommandOffer repo={repo} needed />;
  const pending = '…';
  const { hours, usd } = setup?.settings.limits ?? {};
  const test = setup?.commands.test;
  const judge = test ? <code title={test}>{test.replace(/^NODE_OPTIONS=".*" /, '')}</code> : 'No test command yet';
  return (
    <Facts
      facts={{
        Agent: agent ? [agent.agent, agent.model].filter(Boolean).join(' on ') : pending,
        'Who pays': agent?.payer ?? pending,
        'Starts from': setup ? <code>{setup.base}</code> : pending,
        'Judged by': setup ? judge : pending,
        'Task by task': setup?.settings.quick_test && <code>{setup.settings.quick_test}</code>,
        'Stops after': hours
          ? [plural(hours, 'hour'), usd && `$${usd}`, 'when stuck'].filter(Boolean).join(', or ')
          : pending,
      }}
    />
  );
}
