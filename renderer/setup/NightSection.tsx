import { useState, type ReactNode } from 'react';
import type { Api } from '#shared/api/contract.ts';
import type { WebhookFormat } from '#shared/schemas/night.ts';
import { api } from '../api/client.ts';
import { Button } from '../ui/Button.tsx';
import { Field, Section } from '../ui/layout.tsx';
import { ToneMark } from '../ui/marks.tsx';
import { Segments } from '../ui/Segments.tsx';
import { Alert } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { useNightSetup } from '../state/setup.ts';
import { useNightForm } from './use-night-form.ts';

type Values = Parameters<Api['night']['save']>[0];

const formats: Record<WebhookFormat, string> = { json: 'Plain JSON', slack: 'Slack', discord: 'Discord', ntfy: 'ntfy' };

export function NightSection(): ReactNode {
  const { data: night, mutate } = useNightSetup();
  const form = useNightForm();
  const [delivered, setDelivered] = useState(false);
  const action = useAction();
  // A settings file that cannot be read is reported at the top of the page.
  if (!night) return null;
  const { webhook } = night;
  const act = (work: () => Promise<unknown>): void => {
    setDelivered(false);
    action.run(work);
  };
  const save = (values: Values): Promise<unknown> => mutate(api.night.save(values), { revalidate: false });
  return (
    <Section title="Overnight, in every project">
      <div className="card space-y-3 p-3.5">
        <div className="grid gap-3 md:grid-cols-[10rem_1fr]">
          <Field label="Campaigns at once" hint="Any more are queued.">
            <input
              type="number"
              min={1}
              className="control"
              value={form.parallel}
              onChange={({ target }) => form.setParallel(target.value)}
            />
          </Field>
          <Field label="Webhook" hint="Told when a campaign is ready, gives up, waits for you or loses its runner.">
            <input
              type="url"
              className="control"
              placeholder={
                webhook
                  ? `Saved, at ${webhook.host}`
                  : 'The URL of a Slack or Discord webhook, an ntfy topic or your own'
              }
              value={form.webhook}
              onChange={({ target }) => form.setWebhook(target.value)}
            />
          </Field>
        </div>
        {form.changed && (
          <div className="flex gap-2">
            <Button look="primary" busy={action.busy} onClick={() => act(form.save)}>
              Save
            </Button>
            <Button onClick={form.revert}>Revert</Button>
          </div>
        )}
        {webhook && !form.webhook && (
          <div className="flex flex-wrap items-center gap-2">
            <Segments
              label="Webhook format"
              value={webhook.format}
              options={formats}
              onChange={(webhook_format) => act(() => save({ webhook_format }))}
            />
            <Button
              busy={action.busy}
              onClick={() => act(() => api.night.testWebhook({}).then(() => setDelivered(true)))}
            >
              Send a test message
            </Button>
            <Button look="quiet" onClick={() => act(() => save({ webhook: null, webhook_format: null }))}>
              Remove the webhook
            </Button>
            <span role="status" className="flex gap-1">
              {delivered && (
                <>
                  <ToneMark tone="good" /> Delivered
                </>
              )}
            </span>
          </div>
        )}
        <Alert problem={action.problem} />
        <div className="flex flex-wrap items-center justify-between gap-3">
          <p className="font-medium">While a campaign runs or is queued, this machine</p>
          <Segments
            label="Sleep"
            value={night.keep_awake ? 'awake' : 'sleeps'}
            options={{ awake: 'Stays awake', sleeps: 'May sleep' }}
            onChange={(choice) => act(() => save({ keep_awake: choice === 'awake' }))}
          />
        </div>
      </div>
    </Section>
  );
}
