import { once } from 'node:events';
import type { AgentFailure } from '#main/runtime/agents/failure.ts';
import type { Agent } from '#main/runtime/agents/worker.ts';
import { noNeeds } from '#main/runtime/workspace/policies.ts';
import type { TestClock } from './clock.ts';
import type { Files, MemoryWorkspace } from './workspace.ts';

export interface Turn {
  write?: Record<string, string | null>;
  say?: string | string[];
  reply?: unknown;
  usd?: number;
  takesMs?: number;
  /** The machine sleeps for this long during the turn. */
  sleepsMs?: number;
  /** It goes on until it is cancelled. */
  hang?: boolean;
  failure?: AgentFailure;
  stopReason?: string;
  /** It ends only once this has resolved, or it is cancelled. */
  until?: () => Promise<unknown>;
  /** Played in its place if it returns a turn for the workspace's files. */
  when?: (files: Files) => Turn | false;
  /** Played in its place the first time. */
  first?: Turn;
}

/** Maps "<step> <task> <attempt>", "<step> <task>" or "<step>" to what that turn does. */
export type Script = Record<string, Turn>;

export class MemoryAgent implements Agent {
  readonly profile;
  prompts: string[] = [];
  /** What each turn was allowed to spend. */
  allowances = [];
  script: Script = {};
  readonly #workspace: MemoryWorkspace;
  readonly #clock: TestClock;
  #played = new Set<Turn>();
  #conversation: string | null = null;

  constructor(name: string, workspace: MemoryWorkspace, clock: TestClock) {
    this.profile = {
      name,
      model: null,
      payer: 'nobody',
      builtIn: false,
      command: [],
      needs: noNeeds,
      sessionOptions: {},
      secrets: [],
    };
    this.#workspace = workspace;
    this.#clock = clock;
  }

  /** The same agent in another lane's workspace. Its prompts join this one's. */
  in(workspace: MemoryWorkspace) {
    const twin = new MemoryAgent(this.profile.name, workspace, this.#clock);
    twin.#played = this.#played;
    return Object.assign(twin, { script: this.script, prompts: this.prompts, allowances: this.allowances });
  }

  async turn(prompt, stop: AbortSignal, { onPrompted, onMetered, allowance }) {
    const text = this.#conversation === prompt.conversation ? prompt.followUp : prompt.opening;
    this.#conversation = prompt.conversation;
    this.prompts.push(text);
    const scripted = this.#choose(text);
    const turn: Turn = scripted.when?.(this.#workspace.files) || scripted;
    this.allowances.push(allowance);
    onMetered(() => ({ usd: turn.usd ?? null, tokens: null }));
    onPrompted({ working: true, wake() {} });
    this.#workspace.write(turn.write ?? {});
    this.#clock.suspend(turn.sleepsMs ?? 0);
    this.#clock.advance(turn.hang ? Infinity : (turn.takesMs ?? 1000), stop);
    if (turn.until && !stop.aborted) await Promise.race([turn.until(), once(stop, 'abort')]);
    if (stop.aborted) await this.stop();
    const reply = turn.reply ? `\n\`\`\`json\n${JSON.stringify(turn.reply)}\n\`\`\`` : '';
    return {
      text: [turn.say ?? []].flat().join('') + reply,
      spend: { usd: turn.usd ?? null, tokens: null },
      failure: turn.failure ?? null,
      stopReason: stop.aborted || turn.failure ? null : (turn.stopReason ?? 'end_turn'),
      overspent: false,
      lostMs: 0,
      waitingOn: null,
    };
  }

  async stop() {
    const wasRunning = this.#conversation !== null;
    this.#conversation = null;
    return wasRunning;
  }

  #choose(prompt: string): Turn {
    const [, step, task, attempt] = /^Step: (\w+) \| Task: (.+?) \| Attempt: (\d+)/m.exec(prompt);
    const turn = this.script[`${step} ${task} ${attempt}`] ?? this.script[`${step} ${task}`] ?? this.script[step] ?? {};
    if (!turn.first || this.#played.has(turn)) return turn;
    this.#played.add(turn);
    return turn.first;
  }
}
