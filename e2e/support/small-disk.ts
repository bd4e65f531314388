import { execa } from 'execa';
import { once } from 'node:events';
import { appendFileSync, cpSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { cli, Project } from './project.ts';

/** A project with one folder on a real, small disk: a tmpfs, in a mount namespace that its commands are run in. */
export class ProjectOnSmallDisk extends Project {
  #holder;
  #disk = '';

  async mount(folder: string, megabytes = 8) {
    mkdirSync(folder, { recursive: true });
    const script = `mount -t tmpfs -o size=${megabytes}m,mode=700 tmpfs "$1" && echo mounted && exec cat`;
    this.#holder = execa('unshare', ['--user', '--map-root-user', '--mount', 'sh', '-c', script, 'sh', folder]);
    await Promise.race([once(this.#holder.stdout, 'data'), this.#holder]);
    this.#disk = folder;
    cpSync(folder, this.seen(folder), { recursive: true });
  }

  /** A path of the namespace's, as the test can reach it. */
  seen(path: string) {
    return `/proc/${this.#holder.pid}/root${path}`;
  }

  fill() {
    try {
      for (;;) appendFileSync(this.seen(join(this.#disk, 'filler')), Buffer.alloc(1024 ** 2));
    } catch (error) {
      if (error.code !== 'ENOSPC') throw error;
    }
  }

  free() {
    rmSync(this.seen(join(this.#disk, 'filler')));
  }

  override spawn(...args: string[]) {
    const enter = [
      `--target=${this.#holder.pid}`,
      '--user',
      '--mount',
      '--preserve-credentials',
      `--wd=${this.seen(this.repo)}`,
    ];
    const options = { env: this.env, extendEnv: false, reject: false, stdin: 'ignore' } as const;
    return execa('nsenter', [...enter, process.execPath, cli, ...args], options);
  }

  override async [Symbol.asyncDispose]() {
    await super[Symbol.asyncDispose]();
    this.#holder.stdin.end();
    await this.#holder;
  }
}
