import { WorkerPoolContextProvider } from '@pierre/diffs/react';
import HighlightWorker from '@pierre/diffs/worker/worker.js?worker';
import { Columns2, Rows2, WrapText } from 'lucide-react';
import { useDeferredValue, useEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import useSWRImmutable from 'swr/immutable';
import type { Place } from '#shared/api/review.ts';
import { leftToMerge } from '#shared/ledger/merges.ts';
import type { CampaignState } from '#shared/ledger/state.ts';
import { lastLook } from '#shared/policy/notes.ts';
import { committedWork } from '#shared/policy/review.ts';
import { plural } from '#shared/text.ts';
import { placeWords } from '#shared/wording/evidence.ts';
import { secretsInHistoryWords } from '#shared/wording/review.ts';
import { api } from '../api/client.ts';
import { diffLook } from '../diff/diff-look.ts';
import type { LiveCampaign } from '../state/live-campaign.ts';
import { useCurrentFile, useScope } from '../state/review-scope.ts';
import { Button } from '../ui/Button.tsx';
import { LinkButton } from '../ui/LinkButton.tsx';
import { SearchInput } from '../ui/SearchInput.tsx';
import { Alert, Failed, Loading } from '../ui/states.tsx';
import { CommentList } from './CommentList.tsx';
import { DiffPane, type DiffPaneHandle } from './DiffPane.tsx';
import { FileTree } from './FileTree.tsx';
import { MergeBar } from './MergeBar.tsx';
import { BranchSummary, CommitSummary } from './Summary.tsx';
import { useRemarks } from './comments.ts';
import { useLineMarks } from './line-marks.ts';
import { isViewed, useLook, useNotes } from './notes.ts';
import { rangeOf, useChangedFiles } from './store.ts';
import { useStillWhileTyping } from './use-still-while-typing.ts';

const pool = { workerFactory: () => new HighlightWorker(), poolSize: 1, totalASTLRUCacheSize: 30 };

function ScopePicker({
  state,
  scope,
  hasNew,
  onChange,
}: {
  state: CampaignState;
  scope: string;
  hasNew: boolean;
  onChange: (scope: string) => void;
}): ReactNode {
  const work = committedWork(state);
  const partly = leftToMerge(state).length > 0;
  const labelOf = (commit: string): string => {
    const own = work.filter((it) => it.commit === commit);
    return own[0] ? `${own[0].kind === 'task' ? 'Task' : 'Experiment'} ${own.map(({ id }) => id).join(', ')}: ` : '';
  };
  return (
    <select
      aria-label="What to review"
      value={scope}
      onChange={({ target }) => onChange(target.value)}
      className="control truncate"
    >
      <option value="branch">{partly ? 'Not merged yet' : 'The whole branch'}</option>
      {partly && <option value="merged">Merged so far</option>}
      <option value="new" disabled={!hasNew}>
        New since your last look
      </option>
      {state.commits.map(({ commit, subject, byHand }) => (
        <option key={commit} value={commit}>
          {(labelOf(commit) || (byHand ? 'Yours: ' : '')) + subject}
        </option>
      ))}
    </select>
  );
}

export default function ReviewView({ campaign }: { campaign: LiveCampaign }): ReactNode {
  const { state } = campaign;
  const { notes, ...reading } = useNotes(state.start.id);
  useLook(state, notes);
  const pane = useRef<DiffPaneHandle>(null);
  const [scope, setScope] = useScope(state);
  const [style, setStyle] = useState<'split' | 'unified'>(() =>
    localStorage.getItem('diff style') === 'split' ? 'split' : 'unified',
  );
  const [wrap, setWrap] = useState(() => localStorage.getItem('diff lines') !== 'scroll');
  const [typed, setTyped] = useState('');
  const [search, setSearch] = useState('');
  const [shown, setShown] = useState(false);
  const filter = useDeferredValue(typed).toLowerCase();
  const looked = notes && lastLook(notes, state.head.commit);
  const work = useStillWhileTyping(rangeOf(state, scope, looked));
  const {
    range,
    files: all,
    error,
    secretsError,
    secretsInHistory,
    stage,
    retry,
  } = useChangedFiles(work, state, shown || typed !== '' || search !== '');
  const { data: matches, error: searchError } = useSWRImmutable<string[], Error>(
    search && all && ['search', range, search],
    () => api.review.search({ ...range, text: search }),
  );
  const files = useMemo(() => {
    const found = matches && new Set(matches);
    return all?.filter(({ path }) => path.toLowerCase().includes(filter) && (!found || found.has(path)));
  }, [all, filter, matches]);
  const [current, setCurrentPath] = useCurrentFile(notes && files, (file) => pane.current?.showFile(file));
  const marks = useLineMarks(state, work, shown);
  const remarks = useRemarks(range, notes?.comments, all, stage !== 'first');
  // A place to go to once the diff of its commit has been listed.
  const wanted = useRef<Place>(null);
  useEffect(() => {
    const place = wanted.current;
    if (!place || place.commit !== range.to || !all) return;
    const file = all.find(({ path }) => path === place.path);
    if (file) pane.current?.showFile(file, place.line);
    if (file || stage !== 'first') wanted.current = null;
  }, [all, stage, range.to]);

  if (error) return <Failed title="The branch could not be fetched" error={error} onRetry={retry} />;
  if (reading.error)
    return <Failed title="Your notes could not be read" error={reading.error} onRetry={reading.retry} />;
  if (!notes) return <Loading text="Fetching the branch…" />;
  const toggleStyle = (): void => {
    localStorage.setItem('diff style', style === 'split' ? 'unified' : 'split');
    setStyle(style === 'split' ? 'unified' : 'split');
  };
  const toggleWrap = (): void => {
    localStorage.setItem('diff lines', wrap ? 'scroll' : 'wrap');
    setWrap(!wrap);
  };
  const renderPlace = (place: Place): ReactNode => {
    const here = marks.locate(place);
    const file = here && all?.find(({ path }) => path === here.path);
    const label = <code>{placeWords(here ?? place, range.to)}</code>;
    if (file) return <LinkButton onClick={() => pane.current?.showFile(file, here.line)}>{label}</LinkButton>;
    const { commit } = place;
    if (here || !commit) return label;
    // Its line is not in this diff, so the link leads to the commit that has it.
    const showCommit = (): void => {
      wanted.current = place;
      setScope(commit);
    };
    return <LinkButton onClick={showCommit}>{label}</LinkButton>;
  };
  const summary = { state, notes, renderPlace };
  const header = (
    <>
      {range.to === scope ? <CommitSummary {...summary} commit={scope} /> : <BranchSummary {...summary} />}
      <CommentList
        state={state}
        notes={notes}
        remarks={remarks}
        onShow={(file, { end, side }) => pane.current?.showFile(file, end, side)}
        onLeave={() => pane.current?.focus()}
      />
    </>
  );
  return (
    <WorkerPoolContextProvider poolOptions={pool} highlighterOptions={diffLook}>
      <MergeBar campaign={campaign} notes={notes} fetched={stage !== 'first'} />
      <div className="flex min-h-0 flex-1">
        <div className="flex w-56 shrink-0 flex-col border-r bg-side xl:w-64">
          <div className="space-y-1.5 p-2">
            <div className="flex gap-1.5">
              <ScopePicker state={state} scope={scope} hasNew={!!looked} onChange={setScope} />
              <Button
                icon={style === 'split' ? Rows2 : Columns2}
                aria-label={style === 'split' ? 'Show unified diffs' : 'Show split diffs'}
                onClick={toggleStyle}
              />
              <Button
                icon={WrapText}
                aria-label="Wrap long lines"
                aria-pressed={wrap}
                className="aria-pressed:text-accent"
                onClick={toggleWrap}
              />
            </div>
            <SearchInput label="Filter by file name" value={typed} onChange={setTyped} />
            <input
              type="search"
              aria-label="Search the changes"
              placeholder="Search the changes ↵"
              maxLength={200}
              className="control"
              onChange={({ target }) => target.value || setSearch('')}
              onKeyDown={({ key, currentTarget: { value } }) => {
                if (key !== 'Enter') return;
                if (value && value === search) pane.current?.showNextMatch();
                else setSearch(value);
              }}
            />
            <Alert problem={searchError} />
            <Alert
              problem={
                marks.error && { message: `Some doubts and mutants are not on their lines. ${marks.error.message}` }
              }
            />
            <Alert problem={secretsError && { message: `The search for secrets failed. ${secretsError.message}` }} />
            {secretsError && <Button onClick={retry}>Try again</Button>}
            <Alert problem={secretsInHistory[0] && { message: secretsInHistoryWords(secretsInHistory) }} />
          </div>
          {files ? (
            <FileTree files={files} notes={notes} current={current} onChoose={(file) => pane.current?.showFile(file)} />
          ) : (
            <span className="flex-1" />
          )}
          <div className="border-t px-4 py-2 text-xs text-soft">
            <p>
              {all && (stage === 'searched' || secretsError)
                ? `${all.filter((file) => isViewed(notes, file)).length} of ${plural(all.length, 'file')} viewed`
                : stage === 'listed'
                  ? 'Looking for secrets…'
                  : 'Fetching the rest…'}
            </p>
            <p>J K files · N P changes</p>
            <p>V viewed · C comment</p>
          </div>
        </div>
        {files ? (
          <DiffPane
            key={`${range.from} ${range.to} ${filter} ${matches && search}`}
            ref={pane}
            state={state}
            range={range}
            files={files}
            notes={notes}
            remarks={remarks}
            marks={marks.byPath}
            style={style}
            wrap={wrap}
            search={matches ? search : ''}
            header={filter || matches ? null : header}
            current={current}
            onCurrent={({ path }) => setCurrentPath(path)}
            onShown={() => setShown(true)}
          />
        ) : (
          <Loading text="Fetching the branch…" />
        )}
      </div>
    </WorkerPoolContextProvider>
  );
}
