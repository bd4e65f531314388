import type * as acp from '@agentclientprotocol/sdk';
import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import type { AgentFailure } from '#main/runtime/agents/failure.ts';
import { ModelWatch } from '#main/runtime/agents/model-watch.ts';
import type { Recorder } from '#main/runtime/agents/recorder.ts';
import { isInside } from '#main/system/platform/folders.ts';
import type { Policy } from '#main/system/sandbox/sandbox.ts';
import type { Conversation } from '#shared/api/copilot.ts';
import type { ToolEvent } from '#shared/schemas/transcript.ts';
import type { CopilotAgent } from './agent.ts';
import { canBeShown, outsideCommandIn, runOutside, storeResult } from './outside.ts';

type Place = Pick<CopilotAgent, 'policy' | 'resultsFolder'>;

/** One message's answer, and what the user is asked on the way. An answer is null when the question was withdrawn. */
export class Turn {
  readonly recorder: Recorder;
  /** Set once the prompt is on its way. Updates before that are the replay of a loaded session. */
  session: string | null = null;
  cancelled = false;
  /** The provider's latest failure, until it answers again. */
  failure: AgentFailure | null = null;
  /** The turn has failed, whatever the agent ends it with. */
  halted = false;
  readonly model = new ModelWatch();
  readonly #onChange: () => void;
  readonly #over = new AbortController();
  readonly #requests = new Map<string, { tool: ToolEvent; settle(allow: boolean | null): void }>();
  /** What the agent has said of each unfinished call. A request for permission need not repeat it. */
  readonly #calls = new Map<string, acp.ToolCallUpdate>();
  readonly #outdated = new Set<string>();

  constructor(recorder: Recorder, onChange: () => void) {
    this.recorder = recorder;
    this.#onChange = onChange;
  }

  get requests(): Conversation['requests'] {
    return [...this.#requests].map(([id, { tool }]) => ({ id, tool }));
  }

  see(update: acp.SessionUpdate): void {
    this.recorder.update(update);
    if (update.sessionUpdate !== 'tool_call' && update.sessionUpdate !== 'tool_call_update') return;
    if (update.status === 'completed' || update.status === 'failed') this.#calls.delete(update.toolCallId);
    else this.#calls.set(update.toolCallId, this.#whole(update));
  }

  answer(request: string, allow: boolean): void {
    this.#requests.get(request)?.settle(allow);
  }

  /** Withdraws every open question, since an agent may hold its later ones back until it has an answer. */
  end(): void {
    this.#over.abort();
    for (const request of this.#requests.values()) request.settle(null);
  }

  /** The files whose allowed edits were dropped since the last call, because they had changed under the question. */
  takeOutdated(): string[] {
    const paths = [...this.#outdated];
    this.#outdated.clear();
    return paths;
  }

  ask(tool: ToolEvent): Promise<boolean | null> {
    if (this.#over.signal.aborted) return Promise.resolve(null);
    return new Promise((done) => {
      const key = randomUUID();
      const settle = (allow: boolean | null): void => {
        this.#requests.delete(key);
        this.#onChange();
        done(allow);
      };
      this.recorder.flush();
      this.#requests.set(key, { tool, settle });
      this.#onChange();
    });
  }

  decide(asked: acp.ToolCallUpdate, place: Place): Promise<boolean | null> {
    const call = this.#whole(asked);
    const command = outsideCommandIn(call);
    if (command !== null) return this.#decideOutside(call.toolCallId, command, place);
    const changesFiles = call.kind === 'edit' || call.kind === 'delete' || call.kind === 'move';
    return changesFiles ? this.#decideEdit(call, place.policy) : this.ask(this.recorder.toolEvent(call));
  }

  #whole(update: acp.ToolCallUpdate): acp.ToolCallUpdate {
    const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    return { ...this.#calls.get(update.toolCallId), ...Object.fromEntries(given), toolCallId: update.toolCallId };
  }

  #refuse(notice: string): false {
    this.recorder.note('notice', notice);
    return false;
  }

  async #decideEdit(call: acp.ToolCallUpdate, policy: Policy): Promise<boolean | null> {
    const named = [...(call.locations ?? []), ...(call.content ?? []).filter((it) => it.type === 'diff')];
    const paths = [...new Set(named.map(({ path }) => resolve(policy.cwd, path)))];
    // A write to a hidden path would seem to succeed, and be lost.
    const barred = paths.find((path) => !isWritable(path, policy));
    if (barred)
      return this.#refuse(`The agent cannot write ${barred}. It can ask to run a command outside its sandbox.`);
    const before = paths.map(versionOf);
    const allow = await this.ask(this.recorder.toolEvent(call));
    // An agent works out the whole new file before it asks, and writes that whatever has been saved since.
    const changed = paths
      .filter((path, index) => versionOf(path) !== before[index])
      .map((path) => relative(policy.cwd, path));
    if (!allow || changed.length === 0) return allow;
    for (const path of changed) this.#outdated.add(path);
    return this.#refuse(
      `${changed.join(', ')} changed while you were being asked, so that edit was not made. The agent will propose it afresh.`,
    );
  }

  async #decideOutside(id: string, command: string, { policy, resultsFolder }: Place): Promise<boolean | null> {
    if (!canBeShown(command) || this.recorder.clean(command) !== command)
      return this.#refuse('The agent asked to run a command outside its sandbox that cannot be shown to you in full.');
    const allow = await this.ask({ kind: 'tool', id, tool: 'outside', title: command, command });
    if (!allow) return allow;
    const { signal } = this.#over;
    const { output, status } = await runOutside(command, policy.cwd, signal);
    if (signal.aborted) return null;
    storeResult(resultsFolder, command, { output: this.recorder.clean(output), status });
    return true;
  }
}

function isWritable(path: string, { write, readOnly }: Policy): boolean {
  const isUnder = (folder: string): boolean => isInside(folder, path);
  return write.some(isUnder) && !readOnly.some(isUnder);
}

function versionOf(path: string): string {
  try {
    const { ino, size, mtimeNs, ctimeNs } = statSync(path, { bigint: true });
    return [ino, size, mtimeNs, ctimeNs].join();
  } catch {
    return 'missing';
  }
}
