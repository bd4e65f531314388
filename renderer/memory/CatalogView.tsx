import { FlaskConical } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ResultCard } from '#shared/schemas/knowledge.ts';
import { plural } from '#shared/text.ts';
import { resultWords } from '#shared/wording/knowledge.ts';
import { goTo } from '../state/shell.ts';
import { Button } from '../ui/Button.tsx';
import { Page, PaneHeader } from '../ui/layout.tsx';
import { LinkButton } from '../ui/LinkButton.tsx';
import { Empty } from '../ui/states.tsx';
import { showKnowledge } from './store.ts';

function CatalogRow({ repo, card: { file, title, result, commits } }: { repo: string; card: ResultCard }): ReactNode {
  const { metric, baseline, best, change, interval } = resultWords(result);
  return (
    <tr className="border-t align-top *:px-3.5 *:py-2">
      <th scope="row" className="w-full text-left font-normal normal-nums">
        <LinkButton onClick={() => showKnowledge(repo, { kind: 'card', file })}>{title}</LinkButton>
        <p className="text-xs text-soft wrap-anywhere">
          {metric} · {plural(commits.length, 'kept commit')}
        </p>
      </th>
      <td>{baseline}</td>
      <td>{best}</td>
      <td className="whitespace-nowrap">
        {change}
        <p className="text-xs text-soft">{interval}</p>
      </td>
    </tr>
  );
}

export function CatalogView({ repo, results }: { repo: string; results: ResultCard[] }): ReactNode {
  if (results.length === 0) {
    return (
      <Empty
        icon={FlaskConical}
        title="No promoted results yet"
        text="A research campaign proposes its result as a card. Promote that, and it is listed here."
      >
        <Button onClick={() => goTo('autoresearch')}>Go to autoresearch</Button>
      </Empty>
    );
  }
  return (
    <>
      <PaneHeader title="Research catalog" detail={plural(results.length, 'promoted result')} />
      <Page>
        <div className="card">
          <table className="w-full text-right tabular-nums">
            <thead>
              <tr className="*:px-3.5 *:py-2">
                {['Result', 'Baseline', 'Best', 'Change and interval'].map((name) => (
                  <th key={name} scope="col" className="heading whitespace-nowrap first:text-left">
                    {name}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {results.map((card) => (
                <CatalogRow key={card.file} repo={repo} card={card} />
              ))}
            </tbody>
          </table>
        </div>
        <p className="text-soft">
          The same table is in the knowledge folder, as <code>research-catalog.md</code>.
        </p>
      </Page>
    </>
  );
}
