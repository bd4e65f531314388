import { useState, type ReactNode } from 'react';
import { IssueDialog } from '../forge/IssueDialog.tsx';
import { LinkButton } from '../ui/LinkButton.tsx';
import { useDraft } from '../state/drafts.ts';
import { Field } from '../ui/layout.tsx';
import { Modal } from '../ui/Modal.tsx';
import { useAction } from '../ui/use-action.ts';
import { startCampaign } from '../state/selection.ts';

export default function NewTrack({ repo, onClose }: { repo: string; onClose: () => void }): ReactNode {
  const draft = useDraft(`goal ${repo}`, '');
  const { value: goal, set: setGoal } = draft;
  const action = useAction();
  const [fromIssue, setFromIssue] = useState(false);
  if (fromIssue) return <IssueDialog repo={repo} onClose={onClose} />;
  return (
    <Modal
      title="New track"
      submit="Draft the plan"
      action={action}
      draft={draft}
      disabled={!goal.trim()}
      onSubmit={() => startCampaign({ repo, mode: 'autodev', goal })}
      onClose={onClose}
    >
      <Field
        label="What should be built?"
        hint="A sentence or a whole spec. The agent reads the code and drafts a plan, and no work starts until you approve it."
      >
        <textarea
          rows={7}
          value={goal}
          onChange={({ target }) => setGoal(target.value)}
          placeholder="Let expenses be split by percentage as well as evenly"
          className="control resize-none"
        />
      </Field>
      <LinkButton onClick={() => setFromIssue(true)}>Start from an issue instead</LinkButton>
    </Modal>
  );
}
