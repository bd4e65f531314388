import { demoKind, isDemoRepository } from '../demo/project.ts';

/** How a project is presented. Callers read these fields, so that none of them has to know what a demo needs. */
export interface ProjectKind {
  demo: boolean;
  /** The window shows its set-up screen before the first campaign. */
  needsSetUp: boolean;
  /** Its campaigns can be named on the command line from inside any other repository. */
  namedFromAnywhere: boolean;
  /** The agent that it uses, whichever one the user has chosen. */
  fixedAgent: { agent: string; model: string; payer: string } | null;
}

const ownKind: ProjectKind = { demo: false, needsSetUp: true, namedFromAnywhere: false, fixedAgent: null };

export function projectKind(repo: string): ProjectKind {
  return isDemoRepository(repo) ? demoKind : ownKind;
}
