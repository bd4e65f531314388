import type { Mode } from '#main/engine/director/mode.ts';
import { reopen } from '#main/engine/director/resume.ts';
import { modes } from '#main/engine/modes/index.ts';
import type { SandboxedWorkspace } from '#main/runtime/workspace/sandboxed-workspace.ts';
import { resolveBase, type Base } from '#main/system/git/repository.ts';
import { loadProjectPack } from '#main/system/protocol/gate-packs.ts';
import { projectSpellings } from '#main/system/secrets/granted.ts';
import { rowRedactor } from '#main/system/secrets/rows.ts';
import { findCampaign } from '#main/system/store/campaigns.ts';
import { watchInbox } from '#main/system/store/inbox.ts';
import { readLedger } from '#main/system/store/ledger-reader.ts';
import { Ledger } from '#main/system/store/ledger.ts';
import { BelayError } from '#shared/errors.ts';
import type { Entry, RunSetup } from '#shared/ledger/rows.ts';
import { isUnfinished, type CampaignState } from '#shared/ledger/state.ts';
import type { Pack } from '#shared/schemas/pack.ts';
import { statusWords } from '#shared/wording/campaign.ts';
import type { Admission, NewCampaign } from './admission.ts';
import { begin, beginQueued, type Beginning } from './begin.ts';
import type { Run } from './observer.ts';
import { resume } from './resume.ts';

type Setup = Pick<RunSetup, 'agent' | 'settings'>;

/** The campaign that a runner holds, new or earlier. A new one has no ledger until it is queued or given a workspace. */
export class HeldCampaign implements Disposable {
  readonly mode: Mode;
  readonly base: Base;
  readonly pack: Pack;
  readonly #run: Run;
  #stored: Ledger | NewCampaign;
  /** Rows for what the user has changed since an earlier campaign last ran. */
  readonly #changes: Entry[];
  #inbox: Disposable | null = null;
  #hint: string | undefined;

  private constructor(run: Run, stored: Ledger | NewCampaign, base: Base) {
    const { mode, repo, hint } = run.request;
    this.mode = modes[mode];
    this.base = base;
    this.pack = stored instanceof Ledger ? stored.state.start.pack : loadProjectPack(mode, repo);
    this.#run = run;
    this.#stored = stored;
    this.#changes = stored instanceof Ledger ? this.mode.refresh(stored.state, stored.files) : [];
    this.#hint = hint;
  }

  static async open(run: Run, { fresh, earlier }: Admission): Promise<HeldCampaign> {
    const { repo, base: wanted } = run.request;
    if (fresh) return new HeldCampaign(run, fresh, await resolveBase(repo, wanted));
    const ledger = await Ledger.open(findCampaign(earlier.id));
    if (!ledger)
      throw new BelayError(
        'wrong_state',
        `${earlier.id} is in use by another Belay process. Try again when that has finished.`,
      );
    try {
      return new HeldCampaign(run, ledger, baseToResume(ledger.state, wanted));
    } catch (error) {
      ledger[Symbol.dispose]();
      throw error;
    }
  }

  get ledger(): Ledger | null {
    return this.#stored instanceof Ledger ? this.#stored : null;
  }

  async enqueue(setup: Setup, entry: Entry<'queued'>): Promise<Ledger> {
    const stored = this.#stored;
    if (!(stored instanceof Ledger))
      return this.#created(await beginQueued(this.#run.request.repo, this.#beginning(stored, setup), entry));
    reopen(this.#follow(stored), entry);
    return this.#withHint(stored);
  }

  /** Begins or resumes the campaign in a workspace. */
  async enter(workspace: SandboxedWorkspace, setup: Setup): Promise<Ledger> {
    const stored = this.#stored;
    if (!(stored instanceof Ledger)) return this.#created(await begin(workspace, this.#beginning(stored, setup)));
    await resume(this.#follow(stored), workspace, setup, this.#changes);
    return this.#withHint(stored);
  }

  [Symbol.dispose](): void {
    this.#inbox?.[Symbol.dispose]();
    this.ledger?.[Symbol.dispose]();
  }

  #beginning(campaign: NewCampaign, setup: Setup): Beginning {
    return { ...setup, mode: this.mode.name, pack: this.pack, base: this.base, campaign };
  }

  #created(ledger: Ledger): Ledger {
    this.#stored = this.#follow(ledger);
    for (const row of readLedger(ledger.files.ledger).rows) this.#run.observer.onRow(row, ledger.state);
    return this.#withHint(ledger);
  }

  /** Passes the ledger's rows on to the observer, and acts on what arrives in its inbox. */
  #follow(ledger: Ledger): Ledger {
    const { observer, stopper } = this.#run;
    ledger.redact = rowRedactor(projectSpellings(this.#run.request.repo));
    ledger.onRow = (row) => observer.onRow(row, ledger.state);
    this.#inbox ??= watchInbox(ledger.files.inbox, (it) =>
      it.kind === 'stop' ? stopper.abort() : ledger.append({ type: 'hint', text: it.text }),
    );
    return ledger;
  }

  #withHint(ledger: Ledger): Ledger {
    if (this.#hint) ledger.append({ type: 'hint', text: this.#hint });
    this.#hint = undefined;
    return ledger;
  }
}

function baseToResume({ status, start }: CampaignState, wanted: string | undefined): Base {
  if (!isUnfinished(status)) {
    throw new BelayError(
      'wrong_state',
      `${start.id} cannot be resumed, because its status is "${statusWords[status].toLowerCase()}".`,
    );
  }
  if (wanted !== undefined && wanted !== start.base) {
    throw new BelayError(
      'usage',
      `This campaign started from ${start.base}, and --base cannot change that. Leave it out. \`belay merge ${start.id} --into BRANCH\` merges it into another branch.`,
    );
  }
  return { branch: start.base, commit: start.base_commit };
}
