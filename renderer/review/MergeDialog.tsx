import { useState, type ReactNode } from 'react';
import type { CampaignState } from '#shared/ledger/state.ts';
import { committedWork, tipThrough } from '#shared/policy/review.ts';
import { listSome } from '#shared/text.ts';
import { defaultMergeMessage, leftOutWords } from '#shared/wording/review.ts';
import { api } from '../api/client.ts';
import { GateOutput } from '../gates/Evidence.tsx';
import { Modal } from '../ui/Modal.tsx';
import { Field } from '../ui/layout.tsx';
import { ToneMark } from '../ui/marks.tsx';
import { useAction } from '../ui/use-action.ts';
import { TargetSelect } from './TargetSelect.tsx';
import { useMergePreview, type MergeTarget } from './store.ts';

export function MergeDialog({
  state,
  target: mergeTarget,
  onClose,
}: {
  state: CampaignState;
  target: MergeTarget;
  onClose: () => void;
}): ReactNode {
  const { start, status, head } = state;
  const { into } = mergeTarget;
  // The dialog covers the review, so a commit that arrives while it is open has not been seen.
  const [shown] = useState(head.commit);
  const [{ open }] = state.lanes;
  const committed = committedWork(state).filter(({ commit }, index, all) => commit !== all[index + 1]?.commit);
  const [through, setThrough] = useState(status === 'ready' ? undefined : committed.at(-1)?.id);
  const [squash, setSquash] = useState(false);
  const [typed, setTyped] = useState<string>();
  const [override, setOverride] = useState<string>();
  const action = useAction();
  const { data: preview } = useMergePreview(state, { through, into });
  const message =
    typed ?? defaultMergeMessage(state, tipThrough(state, committed.find(({ id }) => id === through)?.id), squash);
  const needsReason = action.problem?.code === 'not_green' || override !== undefined;
  const merge = (): Promise<unknown> =>
    api.review.merge({ id: start.id, into, shown, squash, through, message, override: override?.trim() || undefined });
  const problem = action.problem && {
    ...action.problem,
    message: action.problem.message.replace(/ To merge it anyway, .*/, ''),
  };
  return (
    <Modal
      title={`Merge into ${into ?? start.base}`}
      submit={override?.trim() ? 'Merge anyway' : 'Merge'}
      action={{ ...action, problem }}
      disabled={preview?.clean === false || !message.trim()}
      onSubmit={merge}
      onClose={onClose}
    >
      <Field label="Into">
        <TargetSelect target={mergeTarget} />
      </Field>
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
      {preview && preview.left_out.length > 0 && (
        <p className="flex gap-2 text-soft">
          <ToneMark tone="warning" />
          <span className="min-w-0 wrap-anywhere">{leftOutWords(preview)}</span>
        </p>
      )}
      {preview && !action.problem && (
        <p className="flex gap-2 text-soft">
          <ToneMark tone={!preview.clean ? 'bad' : preview.judged ? 'good' : action.busy ? 'working' : 'open'} />
          {!preview.clean
            ? (preview.obstacle ?? `This conflicts in ${listSome(preview.conflicts)}.`)
            : preview.judged
              ? 'This exact result has already passed the gates.'
              : 'The gates run on the merged result first, in the sandbox.'}
        </p>
      )}
    </Modal>
  );
}
