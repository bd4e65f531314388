import type { ReactNode } from 'react';
import type { ResearchSpec } from '#shared/autoresearch/spec.ts';
import { api } from '../api/client.ts';
import { useDraft } from '../state/drafts.ts';
import { Modal } from '../ui/Modal.tsx';
import { Alert } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { formOf, readForm } from './research-form.ts';
import { BenchmarkFields, GoalField } from './ResearchFields.tsx';
import { useResearches } from './store.ts';

interface Props {
  repo: string;
  name: string;
  spec: ResearchSpec;
  submit?: string;
  /** For a submit that does more than save. */
  around?: (save: () => Promise<void>) => Promise<void>;
  onClose: () => void;
}

export default function EditResearch({ repo, name, spec: before, submit = 'Save', around, onClose }: Props): ReactNode {
  const draft = useDraft(`research ${repo} ${name}`, formOf(before));
  const { data: saved, mutate } = useResearches(repo);
  const action = useAction();
  const { spec, problem } = readForm(draft.value, before);
  const save = async (): Promise<void> => {
    if (spec) await api.research.save({ repo, name, spec });
    await mutate();
  };
  const isShared = saved?.some((it) => it.name === name && !it.own);
  return (
    <Modal
      title={`Edit ${name}`}
      submit={submit}
      action={action}
      draft={draft}
      disabled={!spec}
      onSubmit={() => around?.(save) ?? save()}
      onClose={onClose}
    >
      <GoalField form={draft.value} onChange={draft.set} />
      <BenchmarkFields form={draft.value} onChange={draft.set} />
      <Alert problem={problem ? { message: problem } : null} />
      {isShared && (
        <p className="text-soft">
          This saves a copy in your own settings, which is used in place of the one in <code>belay.toml</code> until you
          delete it.
        </p>
      )}
    </Modal>
  );
}
