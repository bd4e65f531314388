import { MessageSquarePlus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ChangedFile } from '#shared/api/review.ts';
import { riskWords } from '#shared/wording/review.ts';
import { Button } from '../ui/Button.tsx';
import { Chip } from '../ui/marks.tsx';
import type { Content } from './contents.ts';
import { isViewed, toggleViewed, type Notes } from './notes.ts';

/** The right end of a file's header. */
export function FileControls({
  file,
  content,
  notes,
  onLoad,
  onComment,
}: {
  file: ChangedFile;
  content: Content;
  notes: Notes;
  onLoad: () => void;
  onComment: () => void;
}): ReactNode {
  return (
    <div className="flex items-center gap-2 font-sans text-xs whitespace-nowrap text-soft">
      {file.risks.map((risk) => (
        <Chip key={risk} className="text-warn">
          {riskWords[risk]}
        </Chip>
      ))}
      {file.generated && <Chip>Generated</Chip>}
      {content.text && (
        <span className="max-w-[min(24rem,30vw)] truncate" title={content.text}>
          {content.text}
        </span>
      )}
      {content.kind === 'note' && content.loadable && (
        <Button className="h-6! text-ink" aria-label={`Load the diff of ${file.path}`} onClick={onLoad}>
          Load the diff
        </Button>
      )}
      <Button
        look="quiet"
        icon={MessageSquarePlus}
        className="h-6!"
        aria-label={`Comment on all of ${file.path}`}
        onClick={onComment}
      />
      <label className="flex h-6 items-center gap-1.5">
        <input
          type="checkbox"
          aria-label={`Viewed ${file.path}`}
          checked={isViewed(notes, file)}
          onChange={() => toggleViewed(notes, file)}
        />{' '}
        Viewed
      </label>
    </div>
  );
}
