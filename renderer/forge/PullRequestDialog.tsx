import { useState, type ReactNode } from 'react';
import useSWR from 'swr';
import type { PlanRequest, PullRequestPlan } from '#shared/api/forge.ts';
import type { CommitLine } from '#shared/api/review.ts';
import { toProblem } from '#shared/errors.ts';
import { limits } from '#shared/limits.ts';
import { listSome, plural, shortHash } from '#shared/text.ts';
import { destinationWords, pullRequestWords } from '#shared/wording/forge.ts';
import { api } from '../api/client.ts';
import { useDraft } from '../state/drafts.ts';
import { Disclosure } from '../ui/Disclosure.tsx';
import { Facts } from '../ui/Facts.tsx';
import { Field } from '../ui/layout.tsx';
import { Markdown } from '../ui/Markdown.tsx';
import { ToneMark } from '../ui/marks.tsx';
import { Modal } from '../ui/Modal.tsx';
import { Loading } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';

type Way = Omit<PlanRequest, 'id'>;

/** Shows where the branch would go and what would be published, before anything is. */
export function PullRequestDialog({ id, onClose }: { id: string; onClose: () => void }): ReactNode {
  const [way, setWay] = useState<Way>({});
  // It must not change under the user's eyes just before they confirm it.
  const { data, error, isValidating, mutate } = useSWR<PullRequestPlan, Error>(
    ['pull request plan', id, way],
    () => api.forge.plan({ id, ...way }),
    { revalidateOnFocus: false, keepPreviousData: true },
  );
  const plan = error || isValidating ? undefined : data;
  const typed = useDraft<{ title?: string; override?: string }>(`pull request ${id}`, {});
  const [withBaseCommits, setWithBaseCommits] = useState(false);
  const action = useAction();
  const updating = data?.pull_request?.state === 'open';
  const override = typed.value.override?.trim() || undefined;
  const consents =
    !!plan && (plan.objections.length === 0 || !!override) && (plan.base_commits.length === 0 || withBaseCommits);
  const publish = async (): Promise<void> => {
    if (!plan) return;
    const shown = { commit: plan.commit, destination: plan.destination };
    const title = (!updating && typed.value.title?.trim()) || undefined;
    const again = plan.pull_request?.state === 'closed';
    await api.forge
      .publish({ id, ...way, shown, title, override, withBaseCommits, again })
      .catch((failure: unknown) => {
        if (toProblem(failure).code === 'wrong_state') void mutate();
        throw failure;
      });
    typed.discard();
  };
  const problem = error ? toProblem(error) : action.problem;
  return (
    <Modal
      title={updating ? 'Update the pull request' : 'Open a pull request'}
      submit={updating ? 'Push and update' : 'Push and open a draft'}
      action={{ ...action, problem }}
      disabled={!consents}
      onSubmit={publish}
      onClose={onClose}
    >
      {!updating && (data || problem?.code === 'unknown_base') && <WayFields plan={data} way={way} onChange={setWay} />}
      {isValidating && <Loading text="Asking the forge, and checking what would be pushed…" />}
      {plan && (
        <>
          <Facts facts={destinationWords(plan.destination)} />
          {!updating && (
            <Field label="Title">
              <input
                value={typed.value.title ?? plan.title}
                maxLength={limits.pullRequestTitleChars}
                onChange={({ target }) => typed.set({ ...typed.value, title: target.value })}
                className="control"
              />
            </Field>
          )}
          <div>
            <Disclosure
              summary={plan.commits.length > 0 ? `${plural(plan.commits.length, 'commit')} to push` : 'No new commits'}
            >
              <Commits commits={plan.commits} />
            </Disclosure>
            <Disclosure summary="Its text">
              <Markdown text={plan.body.replace(/<!--[^]*?-->/g, '')} />
            </Disclosure>
          </div>
          {warningsOf(plan).map((text) => (
            <p key={text} className="flex gap-2">
              <ToneMark tone="warning" />
              <span className="min-w-0 wrap-anywhere">{text}</span>
            </p>
          ))}
          {plan.base_commits.length > 0 && (
            <div className="card space-y-1 px-3 py-2">
              <label className="flex items-center gap-2 font-medium">
                <input
                  type="checkbox"
                  className="accent-accent"
                  checked={withBaseCommits}
                  onChange={({ target }) => setWithBaseCommits(target.checked)}
                />
                Also publish {plural(plan.base_commits.length, 'commit')} of yours that the branch stands on
              </label>
              <Commits commits={plan.base_commits} />
            </div>
          )}
          {plan.objections.length > 0 && (
            <Field label="Why push it anyway?" hint="A push cannot be taken back. The ledger records your reason.">
              <input
                value={typed.value.override ?? ''}
                onChange={({ target }) => typed.set({ ...typed.value, override: target.value })}
                className="control"
              />
            </Field>
          )}
        </>
      )}
    </Modal>
  );
}

function warningsOf({ pull_request, objections, conflicts, destination }: PullRequestPlan): string[] {
  return [
    ...(pull_request && pull_request.state !== 'open' ? [`${pullRequestWords(pull_request)} This opens another.`] : []),
    ...(conflicts.length > 0 ? [`It conflicts with ${destination.base} in ${listSome(conflicts)}.`] : []),
    ...objections,
  ];
}

function Commits({ commits }: { commits: CommitLine[] }): ReactNode {
  return (
    <ul>
      {commits.map(({ commit, subject }) => (
        <li key={commit} className="wrap-anywhere">
          <code>{shortHash(commit)}</code> {subject}
        </li>
      ))}
    </ul>
  );
}

function WayFields({
  plan,
  way,
  onChange,
}: {
  plan: PullRequestPlan | undefined;
  way: Way;
  onChange: (way: Way) => void;
}): ReactNode {
  const into = way.into ?? plan?.destination.base ?? '';
  const choice = (label: string, value: string, options: string[], change: (value: string) => Way): ReactNode =>
    options.length > 1 && (
      <Field label={label}>
        <select value={value} onChange={({ target }) => onChange(change(target.value))} className="control">
          {options.toSorted().map((it) => (
            <option key={it}>{it}</option>
          ))}
        </select>
      </Field>
    );
  const chooseBranch = (text: string): void => {
    if (text.trim() && text.trim() !== into) onChange({ ...way, into: text.trim() });
  };
  return (
    <div className="flex gap-3">
      {plan &&
        choice('Remote', way.remote ?? plan.destination.remote, plan.remotes, (remote) => ({ remote, into: way.into }))}
      {plan && choice('Repository', way.to ?? plan.destination.repo, plan.repos, (to) => ({ ...way, to }))}
      <Field label="Into the branch">
        <input
          key={into}
          defaultValue={into}
          onBlur={({ target }) => chooseBranch(target.value)}
          onKeyDown={(event) => {
            if (event.key !== 'Enter') return;
            // Enter here must not push to the branch that was shown before.
            event.preventDefault();
            chooseBranch(event.currentTarget.value);
          }}
          className="control"
        />
      </Field>
    </div>
  );
}
