import { once } from 'node:events';
import { runRequestSchema } from '#shared/api/run-request.ts';
import { toProblem } from '#shared/errors.ts';
import { describeRow } from '#shared/wording/narration.ts';
import type { RunnerMessage } from './launch.ts';
import { runCampaign } from './run.ts';

// The entry point of a detached runner.

function tell(message: RunnerMessage): void {
  if (process.connected) process.send?.(message, undefined, {}, () => {});
}

const [message] = await once(process, 'message');
try {
  const campaign = await runCampaign(runRequestSchema.parse(message), {
    onRow(row, { start, lanes: [{ lastTurn }] }) {
      const progress = describeRow(row);
      if (progress) tell({ progress });
      if (row.type === 'started' || row.type === 'resumed') tell({ started: start.id });
      // A queued campaign's baseline may be hours away, and nobody waits for that.
      if (row.type === 'queued' || row.type === 'turn_started' || (row.type === 'resumed' && lastTurn))
        tell({ admitted: start.id });
    },
    onWarning(text) {
      console.error(new Date().toISOString(), text);
      tell({ progress: { tone: 'warning', text } });
    },
  });
  tell({ admitted: campaign.id });
} catch (error) {
  const problem = toProblem(error);
  if (problem.code === 'bug') console.error(new Date().toISOString(), error);
  tell({ problem });
}
process.channel?.unref();
