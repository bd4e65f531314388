import type { ReactNode } from 'react';
import type { ResearchSpec } from '#shared/autoresearch/spec.ts';
import { nameFromGoal } from '#shared/schemas/handoff.ts';
import { numbered } from '#shared/text.ts';
import { api } from '../api/client.ts';
import { TrialPanel } from '../experiments/Outlook.tsx';
import { blankForm, readForm, type ResearchForm } from '../experiments/research-form.ts';
import { BenchmarkFields, GoalField } from '../experiments/ResearchFields.tsx';
import { useResearches, useTrial } from '../experiments/store.ts';
import { useCampaigns } from '../state/campaigns.ts';
import { useDraft } from '../state/drafts.ts';
import { startCampaign } from '../state/selection.ts';
import { Modal } from '../ui/Modal.tsx';
import { Segments } from '../ui/Segments.tsx';
import { Alert } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';

export default function NewResearch({ repo, onClose }: { repo: string; onClose: () => void }): ReactNode {
  const draft = useDraft(`research ${repo}`, { form: blankForm, source: 'own' });
  const { form, source } = draft.value;
  const setForm = (next: ResearchForm): void => draft.set({ form: next, source });
  const action = useAction();
  const { data: existing, mutate } = useResearches(repo);
  const campaigns = useCampaigns((list) => list.campaigns);
  const { spec, problem } = readForm(form);
  const trial = useTrial(repo, spec);

  /** The name of this very research, if an earlier press of Start has saved it, or else a free one. */
  const nameFor = (wanted: ResearchSpec): string => {
    for (let number = 1; ; number++) {
      const name = numbered(nameFromGoal(wanted.goal), number);
      const saved = existing?.find((it) => it.name === name);
      const isUsed = campaigns.some((it) => it.repo === repo && it.mode === 'autoresearch' && it.name === name);
      if (saved ? JSON.stringify(saved.spec) === JSON.stringify(wanted) : !isUsed) return name;
    }
  };
  const start = (): Promise<void> => {
    if (source === 'drafted' || !spec) return startCampaign({ repo, mode: 'autoresearch', goal: form.goal });
    const name = nameFor(spec);
    const save = (): Promise<unknown> => api.research.save({ repo, name, spec }).then(() => mutate());
    return startCampaign({ repo, mode: 'autoresearch', track: name }, save);
  };
  return (
    <Modal
      title="New research"
      submit={source === 'own' ? 'Start' : 'Draft the benchmark'}
      action={action}
      draft={draft}
      disabled={source === 'own' ? !trial.result || !spec : !form.goal.trim()}
      onSubmit={start}
      onClose={onClose}
    >
      <GoalField form={form} onChange={setForm} />
      <Segments
        label="Benchmark"
        value={source}
        options={{ own: 'I have a benchmark', drafted: 'Let the agent draft one' }}
        onChange={(next) => draft.set({ form, source: next })}
      />
      {source === 'drafted' ? (
        <p className="text-soft">
          The agent writes a command that measures this, and Belay tries it. You see its code and its noise, and no
          experiment starts until you approve it.
        </p>
      ) : (
        <>
          <BenchmarkFields form={form} onChange={setForm} />
          <Alert problem={problem ? { message: problem } : null} />
          <TrialPanel trial={trial} metric={form.metric} disabled={!spec} />
        </>
      )}
    </Modal>
  );
}
