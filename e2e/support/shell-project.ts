import { Project } from './project.ts';

const eachTestHasItsSource =
  'for t in test/*.test.js; do s="src/$(basename "$t" .test.js).js"; test -e "$s" || { echo "No $s"; exit 1; }; done';

/** The starter project with a test command that starts no runner, for a scenario in which the runner is not the point. */
export const shellProject = (files: Record<string, string | null> = {}) =>
  new Project({ ...files, 'belay.toml': `test = '${eachTestHasItsSource}'\n${files['belay.toml'] ?? ''}` });
