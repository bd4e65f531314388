import { FolderInput } from 'lucide-react';
import type { ReactNode } from 'react';
import type { KnowledgeBase } from '#shared/api/memory.ts';
import { limits } from '#shared/limits.ts';
import { plural } from '#shared/text.ts';
import { api } from '../api/client.ts';
import { useDialog } from '../state/address.ts';
import { useDraft } from '../state/drafts.ts';
import { Button } from '../ui/Button.tsx';
import { Field, Page, PaneHeader, Section } from '../ui/layout.tsx';
import { Facts } from '../ui/Facts.tsx';
import { Markdown } from '../ui/Markdown.tsx';
import { Modal } from '../ui/Modal.tsx';
import { Segments } from '../ui/Segments.tsx';
import { Alert } from '../ui/states.tsx';
import { useAction } from '../ui/use-action.ts';
import { changing } from './store.ts';

type Place = KnowledgeBase['place'];

export const placeWords: Record<Place, string> = {
  repository: 'In the repository',
  elsewhere: 'In a folder of your own',
  belay: 'In Belay’s home',
};

const example = `Edit the files with anything you like, or drop in a Markdown file that starts like this. Other notes and subfolders are left alone.

\`\`\`
---
title: Amounts are whole cents, never floats
kind: lesson
status: promoted
---
\`\`\``;

function MoveDialog({ repo, onClose }: { repo: string; onClose: () => void }): ReactNode {
  const draft = useDraft(`card folder ${repo}`, {
    place: 'repository' as Place,
    inside: 'docs/knowledge',
    outside: '',
  });
  const { place, inside, outside } = draft.value;
  const setPlace = (next: Place): void => draft.set({ place: next, inside, outside });
  const setInside = (next: string): void => draft.set({ place, inside: next, outside });
  const setOutside = (next: string): void => draft.set({ place, inside, outside: next });
  const action = useAction();
  const picking = useAction();
  const to = { repository: inside, elsewhere: outside, belay: null }[place];
  const pick = async (): Promise<void> =>
    setOutside((await api.desktop.pickFolder({ title: 'Choose a folder for the cards' })) ?? outside);
  return (
    <Modal
      title="Move the cards"
      submit="Move"
      action={action}
      draft={draft}
      disabled={to?.trim() === ''}
      onSubmit={() => changing(repo, api.memory.moveFolder({ repo, to }))}
      onClose={onClose}
    >
      <Segments<Place> label="Where" value={place} options={placeWords} onChange={setPlace} />
      {place === 'repository' && (
        <Field
          label="Path in the repository"
          hint="Campaigns will put their proposed cards in your checkout, as new files. Committing them is up to you."
        >
          <input value={inside} onChange={({ target }) => setInside(target.value)} className="control font-mono" />
        </Field>
      )}
      {place === 'elsewhere' && (
        <div className="flex gap-2">
          <Field label="Path of the folder" hint="Such as one in a notes vault. Give each project its own.">
            <input
              value={outside}
              onChange={({ target }) => setOutside(target.value)}
              placeholder="~/Notes/project"
              className="control font-mono"
            />
          </Field>
          <Button className="mt-6" onClick={() => picking.run(pick)}>
            Choose…
          </Button>
        </div>
      )}
      {place === 'belay' && <p className="text-soft">Private to you, beside this project’s ledgers.</p>}
      <Alert problem={picking.problem} />
    </Modal>
  );
}

export function FolderView({
  repo,
  base: { folder, place, cards, problems },
}: {
  repo: string;
  base: KnowledgeBase;
}): ReactNode {
  const moving = useDialog('move-cards');
  const promoted = cards.filter(({ status }) => status === 'promoted').length;
  return (
    <>
      <PaneHeader title="Folder" detail={placeWords[place]}>
        <Button icon={FolderInput} onClick={moving.open}>
          Move…
        </Button>
      </PaneHeader>
      <Page>
        <Facts
          facts={{
            Path: <code>{folder}</code>,
            Holds: `${plural(cards.length, 'card')}, ${promoted} of them promoted`,
            Briefing: `Up to ${limits.briefingChars.toLocaleString('en')} characters of promoted cards, the most relevant first`,
          }}
        />
        {problems.length > 0 && (
          <Section title="Needs mending">
            {problems.map((message) => (
              <Alert key={message} problem={{ message }} />
            ))}
          </Section>
        )}
        <Section title="Cards are plain files">
          <Markdown text={example} />
        </Section>
      </Page>
      {moving.isOpen && <MoveDialog repo={repo} onClose={moving.close} />}
    </>
  );
}
