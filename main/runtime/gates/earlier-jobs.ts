import { isDeepStrictEqual } from 'node:util';
import type { Job } from '../jobs/job.ts';

/** The jobs that went on after their runner was killed. When their gate is run again, they are not. */
export class EarlierJobs {
  /** A job has run after one that was stood in for, and so without the files that that one wrote. */
  wereFollowed = false;
  #jobs: Job[] = [];
  #wereUsed = false;

  set(jobs: readonly Job[]): void {
    this.#jobs = [...jobs];
    this.#wereUsed = this.wereFollowed = false;
  }

  find(tree: string, command: string): Job | undefined {
    return this.#jobs.find((job) => job.tree === tree && job.command === command);
  }

  /** The earlier job that did the same as `wanted`, once, or else `wanted`. */
  standIn(wanted: Job): Job {
    const job = this.find(wanted.tree, wanted.command);
    if (job?.policy !== wanted.policy || !isDeepStrictEqual(job.env, wanted.env)) {
      this.wereFollowed ||= this.#wereUsed;
      return wanted;
    }
    this.#jobs = this.#jobs.filter((other) => other !== job);
    this.#wereUsed = true;
    return job;
  }
}
