import type { ReactNode } from 'react';
import useSWR from 'swr';
import type { IssueList } from '#shared/api/forge.ts';
import { api } from '../api/client.ts';
import { useDraft } from '../state/drafts.ts';
import { startCampaign } from '../state/selection.ts';
import { Field } from '../ui/layout.tsx';
import { Modal } from '../ui/Modal.tsx';
import { Alert, Loading } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';

export function IssueDialog({ repo, onClose }: { repo: string; onClose: () => void }): ReactNode {
  const { data, error } = useSWR<IssueList, Error>(['issues', repo], () => api.forge.issues({ repo }));
  const draft = useDraft(`new track issue ${repo}`, { typed: '', picked: '' });
  const action = useAction();
  const typed = draft.value.typed.trim();
  const named = /^(#?\d+|https?:\/\/\S+)$/i.test(typed) ? typed : '';
  const words = typed.toLowerCase().split(/\s+/);
  const matching = (data?.issues ?? []).filter(({ number, title, url }) =>
    named
      ? [url, `${number}`, `#${number}`].includes(named)
      : words.every((word) => title.toLowerCase().includes(word)),
  );
  const issue = named || matching.map(({ number }) => String(number)).find((it) => it === draft.value.picked);
  const start = (): Promise<void> => startCampaign({ repo, mode: 'autodev', issue }).then(draft.discard);
  return (
    <Modal
      title="New track from an issue"
      submit="Make the plan"
      action={action}
      disabled={!issue}
      onSubmit={start}
      onClose={onClose}
    >
      <Field
        label="Issue"
        hint="The plan is the issue’s checklist, or else the agent drafts one. No work starts until you approve it."
      >
        <input
          autoFocus
          value={draft.value.typed}
          onChange={({ target }) => draft.set({ ...draft.value, typed: target.value })}
          placeholder="Words from its title, its number, or its address"
          className="control"
        />
      </Field>
      <Alert problem={error} />
      {!data && !error && <Loading text="Asking the forge for its open issues…" />}
      {data && matching.length === 0 && !named && (
        <p className="text-soft">
          {typed
            ? 'None of the recent open issues matches. Give its number.'
            : `${data.repository} has no open issues.`}
        </p>
      )}
      {data && matching.length > 0 && (
        <div
          role="radiogroup"
          aria-label={`Open issues of ${data.repository}`}
          className="card max-h-72 overflow-y-auto p-1"
        >
          {matching.map(({ number, title }) => (
            <label
              key={number}
              className="flex items-start gap-2 rounded-md px-2 py-1 hover:bg-hover has-checked:bg-hover"
            >
              <input
                type="radio"
                name="issue"
                className="mt-[3px] accent-accent"
                checked={!!named || issue === String(number)}
                onChange={() => draft.set({ ...draft.value, picked: String(number) })}
              />
              <span className="shrink-0 text-soft tabular-nums">#{number}</span>
              <span className="min-w-0 wrap-anywhere">{title}</span>
            </label>
          ))}
        </div>
      )}
    </Modal>
  );
}
