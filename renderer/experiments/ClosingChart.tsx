import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CampaignState } from '#shared/ledger/state.ts';
import { api } from '../api/client.ts';
import { reportFailure } from '../state/shell.ts';
import { Button } from '../ui/Button.tsx';
import { Chart } from './Chart.tsx';

const files = { 'results.tsv': 'text/tab-separated-values', 'chart.svg': 'image/svg+xml' } as const;

async function save({ start }: CampaignState, file: keyof typeof files): Promise<void> {
  const text = await api.research.export({ id: start.id, file });
  const link = document.createElement('a');
  link.href = `data:${files[file]};charset=utf-8,${encodeURIComponent(text)}`;
  link.download = `${start.name}-${file}`;
  link.click();
}

export function ClosingChart({ state }: { state: CampaignState }): ReactNode {
  if (state.research.experiments.length === 0) return null;
  return (
    <div className="space-y-2">
      <Chart state={state} className="h-64" />
      <div className="flex justify-end gap-2">
        {(Object.keys(files) as (keyof typeof files)[]).map((file) => (
          <Button key={file} icon={Download} onClick={() => reportFailure(save(state, file))}>
            {file}
          </Button>
        ))}
      </div>
    </div>
  );
}
