import type { ReactNode } from 'react';
import { Field } from '../ui/layout.tsx';
import type { ResearchForm } from './research-form.ts';

interface Props {
  form: ResearchForm;
  onChange: (form: ResearchForm) => void;
}

interface Binding {
  value: string;
  className: string;
  onChange(event: { target: { value: string } }): void;
}

function bind({ form, onChange }: Props, key: keyof ResearchForm): Binding {
  return {
    value: form[key],
    className: 'control resize-none',
    onChange: ({ target }) => onChange({ ...form, [key]: target.value }),
  };
}

export function GoalField(props: Props): ReactNode {
  return (
    <Field label="What should get better?">
      <textarea rows={2} placeholder="Cut the start-up time" {...bind(props, 'goal')} />
    </Field>
  );
}

export function BenchmarkFields(props: Props): ReactNode {
  return (
    <>
      <Field label="Measuring command" hint={`It prints one line such as “${props.form.metric.trim() || 'ms'}: 41.7”.`}>
        <input placeholder="node bench.mjs" {...bind(props, 'measure')} />
      </Field>
      <div className="flex gap-3">
        <Field label="Metric">
          <input placeholder="ms" {...bind(props, 'metric')} />
        </Field>
        <Field label="Better is">
          <select {...bind(props, 'direction')}>
            <option value="lower">Lower</option>
            <option value="higher">Higher</option>
          </select>
        </Field>
        <Field label="Number of experiments">
          <input inputMode="numeric" {...bind(props, 'experiments')} />
        </Field>
      </div>
      <Field label="Editable paths" hint="Separated by commas.">
        <input placeholder="src/**" {...bind(props, 'editable')} />
      </Field>
      <div className="flex gap-3">
        <Field label="Holdout command" hint="Optional. The agent never sees its output.">
          <input {...bind(props, 'holdout')} />
        </Field>
        <Field label="Pattern" hint="Optional. Its one group finds the score.">
          <input {...bind(props, 'pattern')} />
        </Field>
      </div>
    </>
  );
}
