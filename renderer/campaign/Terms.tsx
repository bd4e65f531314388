import type { ReactNode } from 'react';
import { plural } from '#shared/text.ts';
import { useAgentSetup, useProjectSetup } from '../setup/store.ts';
import { goTo } from '../shell/store.ts';
import { Button } from '../ui/Button.tsx';
import { Facts } from '../ui/Facts.tsx';
import { Alert } from '../ui/states.tsx';

/** What a person should know before they start a campaign. */
export function Terms({ repo }: { repo: string }): ReactNode {
  const { data: agent } = useAgentSetup(repo);
  const { data: setup, error } = useProjectSetup(repo);
  const settings = <Button onClick={() => goTo('settings')}>Settings</Button>;
  if (error || agent?.problem)
    return <Alert problem={error ?? { message: 'No model is set up for the agent yet.' }}>{settings}</Alert>;
  const { hours, usd } = setup?.settings.limits ?? {};
  const terms: [string, ReactNode][] = [
    ['Agent', agent && [agent.agent, agent.model].filter(Boolean).join(' on ')],
    ['Who pays', agent?.payer],
    ['Starts from', setup && <code key="base">{setup.base}</code>],
    [
      'Judged by',
      setup &&
        (setup.commands.test ? (
          <code key="test" title={setup.commands.test}>
            {setup.commands.test.replace(/^NODE_OPTIONS=".*" /, '')}
          </code>
        ) : (
          'No test command yet'
        )),
    ],
    ...(setup?.settings.quick_test
      ? [['Task by task', <code key="quick">{setup.settings.quick_test}</code>] satisfies [string, ReactNode]]
      : []),
    ['Stops after', hours && [plural(hours, 'hour'), usd && `$${usd}`, 'when stuck'].filter(Boolean).join(', or ')],
  ];
  return <Facts facts={Object.fromEntries(terms.map(([term, value]) => [term, value ?? '…']))} />;
}
