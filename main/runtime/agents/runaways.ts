import { renderPrompt } from '#main/system/protocol/prompts.ts';
import type { Policy, Sandbox, SandboxedProcess } from '#main/system/sandbox/sandbox.ts';
import { freeDisk } from '../workspace/free-disk.ts';
import type { AgentFailure } from './failure.ts';

/** A command that goes past a limit takes its agent's whole sandbox with it. This tells the next conversation why. */
export class Runaways {
  readonly #sandbox: Sandbox;
  #running: { child: SandboxedProcess; policy: Policy } | null = null;
  #turnBegan = 0;
  #untold: string | null = null;

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
  }

  watch(child: SandboxedProcess, policy: Policy): void {
    this.#running = { child, policy };
  }

  /** Call it as a turn begins. Returns the prompt, with word of any runaway since the last one. */
  tell(prompt: string): string {
    const idle = this.#running?.child.overrun;
    if (idle) this.#running = null;
    // Between turns, it is more likely a gate's command that filled the disk.
    const reason = idle && idle.resource !== 'disk' ? idle.reason : this.#untold;
    this.#untold = null;
    this.#turnBegan = Date.now();
    return reason ? `${prompt}\n\n${renderPrompt('runaway', { reason })}` : prompt;
  }

  /** Call it as a turn ends. Null unless a limit ended the turn. */
  async failure(): Promise<AgentFailure | null> {
    if (!this.#running?.child.overrun) return null;
    const { overrun } = this.#running.child;
    const { policy } = this.#running;
    this.#running = null;
    const freed = overrun.resource === 'disk' ? await freeDisk(this.#sandbox, policy, overrun, this.#turnBegan) : null;
    this.#untold = (freed ?? overrun).reason;
    return { kind: 'runaway', message: `The agent’s sandbox was ended because ${this.#untold}.` };
  }
}
