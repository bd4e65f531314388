import { useId, useState, type ReactNode } from 'react';
import type { SWRResponse } from 'swr';
import useSWRImmutable from 'swr/immutable';
import { hostedProviders, isVendorAgent, vendorAgents } from '#shared/agents/providers.ts';
import type { AgentSetup } from '#shared/api/models.ts';
import { api } from '../api/client.ts';
import { useDraft } from '../state/drafts.ts';
import { Button } from '../ui/Button.tsx';
import { Field } from '../ui/layout.tsx';
import { Segments } from '../ui/Segments.tsx';
import { Alert } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';

/** `note` is something the user should know about how their choice was kept. */
type Props = { agent: string; server: AgentSetup['server']; onChosen: (note?: string) => Promise<unknown> };

function Way({
  submit,
  ready,
  onSubmit,
  children,
}: {
  submit: string;
  ready: boolean;
  onSubmit: () => Promise<unknown>;
  children: ReactNode;
}): ReactNode {
  const action = useAction();
  return (
    <form
      className="space-y-3"
      onSubmit={(event) => {
        event.preventDefault();
        action.run(onSubmit);
      }}
    >
      {children}
      <Alert problem={action.problem} />
      <Button type="submit" look="primary" busy={action.busy} disabled={!ready}>
        {submit}
      </Button>
    </form>
  );
}

function ModelField({
  value,
  options,
  onChange,
}: {
  value: string;
  options: string[] | undefined;
  onChange: (value: string) => void;
}): ReactNode {
  const list = useId();
  return (
    <Field label="Model">
      <input list={list} value={value} onChange={({ target }) => onChange(target.value)} className="control" />
      <datalist id={list}>
        {options?.map((option) => (
          <option key={option} value={option} />
        ))}
      </datalist>
    </Field>
  );
}

const useHostedModels = (provider: string, on?: 'chatgpt'): SWRResponse<string[], Error> =>
  useSWRImmutable(['hosted', provider, on], () => api.models.hosted({ provider, on }));

function PasteKey({ agent, onChosen }: Props): ReactNode {
  const only = isVendorAgent(agent) ? vendorAgents[agent].provider : null;
  const [provider, setProvider] = useState<string>(only ?? 'anthropic');
  const [typed, setTyped] = useState<string>();
  const [key, setKey] = useState('');
  const { data: offered } = useHostedModels(provider);
  const model = typed ?? offered?.[0] ?? '';
  const save = async (): Promise<void> => {
    const kept = key.trim() ? await api.desktop.saveKey({ provider, key }) : 'stored';
    await api.models.chooseModel({ agent, model: `${provider}/${model}` });
    await onChosen(
      kept === 'session'
        ? 'This computer has no secret store that Belay can use, so the key is kept only until you quit. Campaigns that are running keep it.'
        : undefined,
    );
  };
  return (
    <Way submit="Use this model" ready={!!model} onSubmit={save}>
      <div className="flex gap-3">
        <Field label="Provider">
          <select
            value={provider}
            className="control"
            onChange={({ target }) => {
              setProvider(target.value);
              setTyped(undefined);
            }}
          >
            {Object.entries(hostedProviders)
              .filter(([name]) => !only || name === only)
              .map(([name, { label }]) => (
                <option key={name} value={name}>
                  {label}
                </option>
              ))}
          </select>
        </Field>
        <ModelField value={model} options={offered} onChange={setTyped} />
      </div>
      <Field
        label="API key"
        hint="Kept in this computer’s secret store if it has one. The agent never sees it. Leave it empty to keep the key that Belay already has."
      >
        <input
          type="password"
          autoComplete="off"
          value={key}
          onChange={({ target }) => setKey(target.value)}
          className="control"
        />
      </Field>
    </Way>
  );
}

function SignIn({ onChosen }: Props): ReactNode {
  const { data: offered } = useHostedModels('openai', 'chatgpt');
  const [typed, setTyped] = useState<string>();
  const model = typed ?? offered?.[0] ?? '';
  const signIn = async (): Promise<void> => {
    await api.models.signIn({ provider: 'openai' });
    await api.models.chooseModel({ model: `openai/${model}` });
    await onChosen();
  };
  return (
    <Way submit="Sign in with ChatGPT" ready={!!model} onSubmit={signIn}>
      <p className="text-soft">
        Uses a ChatGPT Plus or Pro subscription. Your browser opens for the sign-in, which is kept apart from your own
        tools’ logins.
      </p>
      <ModelField value={model} options={offered} onChange={setTyped} />
    </Way>
  );
}

/** These agents sign in through a dialogue of their own, which needs a terminal. */
function SignInFromTerminal({ agent, onChosen }: Props): ReactNode {
  const check = async (): Promise<void> => {
    const listing = (await api.models.agents({})).find(({ name }) => name === agent);
    if (!listing?.signed_in) throw new Error(`There is no login yet. Run \`belay login ${agent}\` to its end.`);
    await onChosen();
  };
  return (
    <Way submit="I have signed in" ready onSubmit={check}>
      <p className="text-soft">
        To use a subscription, run <code>belay login {agent}</code> in a terminal. The login is kept apart from your own
        tools’ logins, and comes before any key.
      </p>
    </Way>
  );
}

function LocalServer({ agent, server, onChosen }: Props): ReactNode {
  const address = useDraft('local server', server?.baseUrl ?? 'http://127.0.0.1:11434/v1');
  const name = useDraft('local model', server?.model ?? '');
  const [baseUrl, model] = [address.value, name.value];
  const [models, setModels] = useState<string[]>();
  const lookup = useAction();
  const findModels = async (): Promise<void> => {
    const found = await api.models.served({ baseUrl });
    setModels(found);
    name.set(found[0] ?? '');
  };
  const choose = async (): Promise<void> => {
    await api.models.chooseModel({ agent, model: `local/${model}`, baseUrl });
    await onChosen();
    address.discard();
    name.discard();
  };
  return (
    <Way submit="Use this model" ready={!!model} onSubmit={choose}>
      <p className="text-soft">
        {isVendorAgent(agent)
          ? `Any server that speaks ${hostedProviders[vendorAgents[agent].provider]?.label}’s own API.`
          : 'Any server with an OpenAI-compatible API, such as Ollama, LM Studio, llama.cpp or vLLM.'}{' '}
        The model must be able to call tools.
      </p>
      <div className="flex items-end gap-3">
        <Field label="Address">
          <input
            value={baseUrl}
            onChange={({ target }) => address.set(target.value)}
            className="control font-mono text-xs"
          />
        </Field>
        <Button busy={lookup.busy} onClick={() => lookup.run(findModels)}>
          Find models
        </Button>
        <ModelField value={model} options={models} onChange={name.set} />
      </div>
      <Alert problem={lookup.problem} />
    </Way>
  );
}

function FreeModel({ onChosen }: Props): ReactNode {
  const { data: hosted, error } = useHostedModels('opencode');
  const models = hosted?.filter((name) => name.endsWith('-free'));
  const [picked, setPicked] = useState<string>();
  const [understood, setUnderstood] = useState(false);
  const model = picked ?? models?.[0];
  return (
    <Way
      submit="Use this model"
      ready={understood && !!model}
      onSubmit={() => api.models.chooseModel({ model: `opencode/${model}` }).then(() => onChosen())}
    >
      <Field label="Model" hint="OpenCode hosts these at no charge. They come and go, and may be rate limited.">
        <select value={model} onChange={({ target }) => setPicked(target.value)} className="control">
          {models?.map((name) => (
            <option key={name}>{name}</option>
          ))}
          {!models && !error && <option>Reading the list…</option>}
        </select>
      </Field>
      <Alert problem={error} />
      <label className="flex items-center gap-2">
        <input type="checkbox" checked={understood} onChange={({ target }) => setUnderstood(target.checked)} />I
        understand that my code is sent to OpenCode and the model’s provider, who may keep it and train on it.
      </label>
    </Way>
  );
}

const ways = { key: PasteKey, signIn: SignIn, local: LocalServer, free: FreeModel };

export function ModelChooser({ agent, server, onChosen }: Props): ReactNode {
  const [way, setWay] = useState<keyof typeof ways>(server?.model ? 'local' : 'key');
  const ofVendor = isVendorAgent(agent);
  const Chosen = ofVendor && way === 'signIn' ? SignInFromTerminal : ways[way];
  return (
    <div className="space-y-3">
      <Segments
        label="How to get a model"
        value={way}
        options={{
          key: 'Paste a key',
          signIn: 'Sign in',
          local: 'Local server',
          ...(!ofVendor && { free: 'Free hosted model' }),
        }}
        onChange={setWay}
      />
      <Chosen agent={agent} server={server} onChosen={onChosen} />
    </div>
  );
}
