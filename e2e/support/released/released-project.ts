import { execa } from 'execa';
import { join } from 'node:path';
import { Project } from '../project.ts';

// The test command is plain shell, to keep the tests fast: a test passes when the source file of its name exists.
const settings = `test = 'for t in test/*; do n=$(basename $t .test.js); [ -e src/$n.js ] && echo "ok - $n" || echo "not ok - $n"; done >"$BELAY_REPORT"; ! grep "not ok" "$BELAY_REPORT"'
checks = ["test -d src"]
test_files = ["test/**"]

[failcount]
green_phase_threshold = 1

[limits]
hours = 2
command_minutes = 1.5
usd = 20

[research.cheap]
goal = "Make it cheap"
measure = "sh src/cost.sh"
metric = "cost"
direction = "lower"
editable = ["src/**"]
experiments = 2
repeats = 2
`;

/** A project whose commands run a release, from its built checkout, in place of the current build. */
export class ReleasedProject extends Project {
  readonly #cli: string;

  constructor(checkout: string) {
    super({ 'package.json': null, 'belay.toml': settings });
    this.#cli = join(checkout, 'out', 'main', 'cli.js');
    // A release may not know the settings that turn proofs off.
    this.proveFully();
  }

  override spawn(...args: string[]) {
    return this.#node([this.#cli, ...args]);
  }

  /** Runs a command, and kills it right after the first ledger row that matches. */
  async killAfterRow(row: RegExp, ...args: string[]) {
    const preload = join(import.meta.dirname, 'kill-after-row.mjs');
    const { signal, stderr } = await this.#node(['--import', preload, this.#cli, ...args], {
      KILL_AFTER_ROW: row.source,
    });
    if (signal !== 'SIGKILL') throw new Error(`No row matched ${row}:\n${stderr}`);
  }

  #node(args: string[], env = {}) {
    return execa(process.execPath, args, {
      cwd: this.repo,
      env: { ...this.env, ...env },
      extendEnv: false,
      reject: false,
      stdin: 'ignore',
    });
  }
}
