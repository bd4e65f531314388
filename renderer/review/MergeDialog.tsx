import { useState, type ReactNode } from 'react';
import type { CampaignState } from '#shared/ledger/state.ts';
import { committedWork } from '#shared/policy/review.ts';
import { listSome } from '#shared/text.ts';
import { defaultMergeMessage } from '#shared/wording/review.ts';
import { api } from '../api/client.ts';
import { GateOutput } from '../gates/Evidence.tsx';
import { Field } from '../ui/layout.tsx';
import { ToneMark } from '../ui/marks.tsx';
import { Modal } from '../ui/Modal.tsx';
import { useAction } from '../ui/use-action.ts';
import { useMergePreview } from './store.ts';

export function MergeDialog({ state, onClose }: { state: CampaignState; onClose: () => void }): ReactNode {
  const { start, status, head } = state;
  const [{ open }] = state.lanes;
  const committed = committedWork(state).filter(({ commit }, index, all) => commit !== all[index + 1]?.commit);
  const [through, setThrough] = useState(status === 'ready' ? undefined : committed.at(-1)?.id);
  const [squash, setSquash] = useState(false);
  const [typed, setTyped] = useState<string>();
  const [override, setOverride] = useState<string>();
  const action = useAction();
  const { data: preview } = useMergePreview(state, { through });
  const message =
    typed ?? defaultMergeMessage(state, committed.find(({ id }) => id === through)?.commit ?? head.commit, squash);
  const needsReason = action.problem?.code === 'not_green' || override !== undefined;
  const merge = (): Promise<unknown> =>
    api.review.merge({ id: start.id, squash, through, message, override: override?.trim() || undefined });
  const problem = action.problem && {
    ...action.problem,
    message: action.problem.message.replace(/ To merge it anyway, .*/, ''),
  };
  return (
    <Modal
      title={`Merge into ${start.base}`}
      submit={override?.trim() ? 'Merge anyway' : 'Merge'}
      action={{ ...action, problem }}
      disabled={preview?.clean === false || !message.trim()}
      onSubmit={merge}
      onClose={onClose}
    >
      <div className="flex gap-3">
        <Field label="What">
          <select
            value={through ?? ''}
            onChange={({ target }) => setThrough(target.value || undefined)}
            className="control"
          >
            {status === 'ready' && <option value="">The whole branch</option>}
            {committed.map(({ kind, id, title }) => (
              <option key={id} value={id}>
                Through {kind} {id}: {title}
              </option>
            ))}
          </select>
        </Field>
        <Field label="How">
          <select
            value={squash ? 'squash' : 'merge'}
            onChange={({ target }) => setSquash(target.value === 'squash')}
            className="control"
          >
            <option value="merge">A merge commit, keeping the branch’s</option>
            <option value="squash">Squashed into one commit</option>
          </select>
        </Field>
      </div>
      {action.busy && open?.type === 'gate_started' ? (
        <GateOutput key={open.output} id={start.id} name={open.output} />
      ) : (
        <Field label="Message">
          <textarea
            rows={needsReason ? 2 : 6}
            value={message}
            onChange={({ target }) => setTyped(target.value)}
            className="control resize-none"
          />
        </Field>
      )}
      {needsReason && (
        <Field label="Why merge work that is not green?" hint="The ledger records your reason.">
          <input value={override ?? ''} onChange={({ target }) => setOverride(target.value)} className="control" />
        </Field>
      )}
      {preview && !action.problem && (
        <p className="flex gap-2 text-soft">
          <ToneMark tone={!preview.clean ? 'bad' : preview.judged ? 'good' : action.busy ? 'working' : 'open'} />
          {!preview.clean
            ? `This conflicts in ${listSome(preview.conflicts)}.`
            : preview.judged
              ? 'This exact result has already passed the gates.'
              : 'The gates run on the merged result first, in the sandbox.'}
        </p>
      )}
    </Modal>
  );
}
