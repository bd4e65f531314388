import type { ProjectFiles } from '#main/system/files/project-files.ts';
import type { Toolchain } from '#main/system/sandbox/toolchain.ts';
import type { Host } from './host.ts';
import type { ReportFormat } from './reports/format.ts';

/** The commands of one project, to be run in its folder. */
export interface Detected {
  setup: string | null;
  /** One for each runner. All are run, and each may write a report to `$BELAY_REPORT`. */
  tests: string[];
  /** Linters and type checkers. They count only if they pass at the baseline. */
  checks?: string[];
  /** False if the commands are only what the first test would be run with. */
  hasTests: boolean;
  /** Its files may be there only for some tool, as a `requirements.txt` for the docs is. */
  isGuess?: boolean;
}

/** The test files that matter, and the tests in them if those are known. */
export interface Selection {
  files: readonly string[];
  names: readonly string[];
  read: ProjectFiles['read'];
}

export interface Registry {
  urls: string[];
  env?: Record<string, string | undefined>;
}

/** All that Belay knows of one way to build and test. */
export interface Ecosystem {
  /** Its code files. Of two ecosystems with the same pattern in one folder, the first one listed is used. */
  code: RegExp;
  /** The names of the files that make a folder a project. */
  marker: RegExp;
  /** The paths of the files that decide what setup installs. */
  manifests?: RegExp;
  /** A project inside another is tested apart from it. */
  nests?: boolean;
  /** Its command may call any other ecosystem's, so beside one of those it is used only for tests of its own. */
  wraps?: boolean;
  /** Tells its test commands from those of other ecosystems. */
  runs: RegExp;
  detect(files: ProjectFiles, platform: NodeJS.Platform): Promise<Detected | null>;
  /** The command for just these tests, with the names that the whole suite gives them. Null if that is not safe. */
  narrow?(command: string, selection: Selection): Promise<string | null> | string | null;
  /** New text for the files that keep these tests from running, where an edit of the test's own code cannot. */
  leaveOut?(files: ProjectFiles, names: readonly string[]): Promise<Record<string, string>>;
  /** Its runner's own output, if that is what it reports in. */
  report?: ReportFormat;
  /** Puts the version of a tool that the project pins in place of the one on the PATH. */
  pinTools?(toolchain: Toolchain, files: ProjectFiles): Promise<void>;
  /** `inUse` is false in a repository that has yet to choose an ecosystem, where nothing slow should be asked. */
  registry?(host: Host, paths: readonly string[], inUse: boolean): Promise<Registry>;
}
