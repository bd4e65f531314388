import type { LaneState } from '#shared/ledger/state.ts';
import { formatDuration, plural } from '#shared/text.ts';
import { toolCallAdvice } from '#shared/wording/agents.ts';
import type { Ending, Recommendation } from './progress.ts';

// With more calls than this, the model was fast enough to have got somewhere.
const fewTools = 5;

/** For a campaign that ended because of its model, which no change to the plan would mend. */
export function blameModel({ lane }: LaneState, { signal, reason }: Ending): Recommendation | null {
  const { outcome, model_ms, tools_used = Infinity, worked_ms = 0 } = lane.lastTurn ?? {};
  const verdict = 'External dependency missing';
  const timedOut = signal === 'no_progress' && outcome === 'stalled';
  if (timedOut && model_ms !== undefined && model_ms >= worked_ms * 0.8 && tools_used < fewTools) {
    return {
      verdict,
      evidence: `${reason} Its last turn waited ${formatDuration(Math.min(model_ms, worked_ms))} for the model, and got as far as ${plural(tools_used, 'tool call')}.`,
      advice: 'The model answers too slowly. Choose a faster one, or raise `no_progress_minutes`. Then resume.',
    };
  }
  if (signal !== 'red_phase' && signal !== 'green_phase') return null;
  if (lane.toolsUsed !== 0) return null;
  return {
    verdict,
    evidence: `${reason} The model never made a tool call that worked, so it read and wrote nothing.`,
    advice: `${toolCallAdvice} Then resume.`,
  };
}
