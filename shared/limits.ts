const KB = 1024;
const MB = 1024 * KB;

/** Every bound on input and output. `docs/reference.md` explains each one. */
export const limits = {
  planBytes: 1 * MB,
  planTasks: 1000,
  settingsBytes: 1 * MB,
  specBytes: 1 * MB,
  specCharsInPrompt: 40_000,
  hintChars: 20_000,
  sliceTasks: 12,
  blockedInARow: 3,
  experiments: 1000,
  repeats: 30,
  researchRounds: 3,
  idleExperiments: 3,
  missesInARow: 3,
  hypothesisChars: 4000,
  resultsInPrompt: 100,
  metricLineChars: 2000,
  patchChars: 200_000,
  testReportBytes: 32 * MB,
  commandLogBytes: 8 * MB,
  outputTailChars: 12_000,
  agentMessageBytes: 32 * MB,
  agentTextChars: 200_000,
  transcriptBytes: 64 * MB,
  transcriptEventChars: 16_000,
  namesInRow: 50,
  pathsInRow: 500,
} as const;
