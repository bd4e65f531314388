import { researchDefaults } from '#shared/autoresearch/defaults.ts';
import { researchSpecSchema, type ResearchSpec } from '#shared/autoresearch/spec.ts';
import { limits } from '#shared/limits.ts';

export const blankForm = {
  goal: '',
  measure: '',
  metric: '',
  direction: 'lower',
  editable: '',
  holdout: '',
  pattern: '',
  experiments: String(researchDefaults.experiments),
};
export type ResearchForm = typeof blankForm;

export function formOf({ goal, measure, metric, direction, ...spec }: ResearchSpec): ResearchForm {
  const { editable, holdout = '', pattern = '', experiments = researchDefaults.experiments } = spec;
  return {
    goal,
    measure,
    metric,
    direction,
    editable: editable.join(', '),
    holdout,
    pattern,
    experiments: String(experiments),
  };
}

const requirements: Record<string, string> = {
  experiments: `The number of experiments must be a whole number from 1 to ${limits.experiments.toLocaleString('en')}.`,
  pattern: 'The pattern must be a regular expression with exactly one group.',
  metric: 'The metric’s name is too long.',
  goal: 'The goal is too long.',
};

/** `before` gives the settings that the form does not show. A field that is merely empty is no `problem`. */
export function readForm(form: ResearchForm, before?: ResearchSpec): { spec?: ResearchSpec; problem?: string } {
  const { goal, measure, metric, direction } = form;
  const { plateau, repeats } = before ?? {};
  const values = {
    goal,
    measure,
    metric,
    direction,
    // A comma inside braces belongs to its pattern.
    editable: form.editable.split(/,(?![^{]*\})/).filter((pattern) => pattern.trim()),
    pattern: form.pattern.trim() || undefined,
    experiments: form.experiments.trim() ? Number(form.experiments) : undefined,
    plateau,
    repeats,
    holdout: form.holdout.trim() || undefined,
  };
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  const { data, error } = researchSpecSchema.safeParse(Object.fromEntries(given));
  const wrong = error?.issues.map(({ path }) => path[0] as keyof ResearchForm).find((key) => form[key].trim());
  return { spec: data, problem: wrong && requirements[wrong] };
}
