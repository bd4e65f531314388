import { useState, type ComponentProps, type ReactNode } from 'react';
import { researchSpecSchema } from '#shared/autoresearch/spec.ts';
import { nameFromGoal } from '#shared/schemas/handoff.ts';
import { api } from '../api/client.ts';
import { startCampaign } from '../state/selection.ts';
import { Field } from '../ui/layout.tsx';
import { Modal } from '../ui/Modal.tsx';
import { Segments } from '../ui/Segments.tsx';
import { useAction } from '../ui/use-action.ts';
import { TrialPanel } from '../experiments/Outlook.tsx';
import { useResearches, useTrial } from '../experiments/store.ts';

const blank = { goal: '', measure: '', metric: '', direction: 'lower', editable: '', holdout: '' };

export default function NewResearch({ repo, onClose }: { repo: string; onClose: () => void }): ReactNode {
  const [form, setForm] = useState(blank);
  const [source, setSource] = useState<'own' | 'drafted'>('own');
  const action = useAction();
  const { data: existing, mutate } = useResearches(repo);
  const { goal, holdout, ...rest } = form;
  // A comma inside braces belongs to its pattern.
  const editable = form.editable.split(/,(?![^{]*\})/).filter((pattern) => pattern.trim());
  const { data: spec } = researchSpecSchema.safeParse({ ...rest, goal, editable, ...(holdout.trim() && { holdout }) });
  const trial = useTrial(repo, spec);
  const bind = (
    key: keyof typeof blank,
  ): Pick<ComponentProps<'input'>, 'value' | 'className'> & {
    onChange(event: { target: { value: string } }): void;
  } => ({
    value: form[key],
    onChange: ({ target }) => setForm({ ...form, [key]: target.value }),
    className: 'control resize-none',
  });
  const start = async (): Promise<void> => {
    if (source === 'drafted' || !spec) return startCampaign({ repo, mode: 'autoresearch', goal });
    const stem = nameFromGoal(goal).slice(0, 56);
    let name = stem;
    const isTaken = (): boolean =>
      !!existing?.some((it) => it.name === name && JSON.stringify(it.spec) !== JSON.stringify(spec));
    for (let number = 2; isTaken(); number++) name = `${stem}-${number}`;
    await api.research.save({ repo, name, spec });
    await mutate();
    await startCampaign({ repo, mode: 'autoresearch', track: name });
  };
  return (
    <Modal
      title="New research"
      submit={source === 'own' ? 'Start' : 'Draft the benchmark'}
      action={action}
      disabled={source === 'own' ? !trial.result || !spec : !goal.trim()}
      onSubmit={start}
      onClose={onClose}
    >
      <Field label="What should get better?">
        <textarea rows={2} placeholder="Cut the start-up time" {...bind('goal')} />
      </Field>
      <Segments
        label="Benchmark"
        value={source}
        options={{ own: 'I have a benchmark', drafted: 'Let the agent draft one' }}
        onChange={setSource}
      />
      {source === 'drafted' ? (
        <p className="text-soft">
          The agent writes a command that measures this, and Belay tries it. You see its code and its noise, and no
          experiment starts until you approve it.
        </p>
      ) : (
        <>
          <Field label="Measuring command" hint={`It prints one line such as “${form.metric.trim() || 'ms'}: 41.7”.`}>
            <input placeholder="node bench.mjs" {...bind('measure')} />
          </Field>
          <div className="flex gap-3">
            <Field label="Metric">
              <input placeholder="ms" {...bind('metric')} />
            </Field>
            <Field label="Better is">
              <select {...bind('direction')}>
                <option value="lower">Lower</option>
                <option value="higher">Higher</option>
              </select>
            </Field>
          </div>
          <div className="flex gap-3">
            <Field label="Editable paths" hint="Separated by commas.">
              <input placeholder="src/**" {...bind('editable')} />
            </Field>
            <Field label="Holdout command" hint="Optional. The agent never sees its output.">
              <input {...bind('holdout')} />
            </Field>
          </div>
          <TrialPanel trial={trial} metric={form.metric} disabled={!spec} />
        </>
      )}
    </Modal>
  );
}
