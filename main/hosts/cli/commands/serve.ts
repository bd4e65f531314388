import { join } from 'node:path';
import type { Command } from 'commander';
import { stopSignals } from '#main/system/platform/stop-signals.ts';
import { BelayError } from '#shared/errors.ts';
import { helpGroups } from '../help-groups.ts';
import { print, projectOf, subcommand, type CommonOptions } from '../session.ts';
import { narrate } from '../terminal.ts';

const graceMs = 3000;

export function addServeCommand(program: Command): void {
  subcommand(program, 'serve', 'serve the panel to a browser, on this computer’s loopback')
    .helpGroup(helpGroups.setUp)
    .option('--port <number>', 'the port (default: 7326, or a free one if that is taken)', parsePort)
    .action((options: CommonOptions & { port?: number }) => serve(options));
}

/** Bare `belay`: the window, or the panel where there can be no window. */
export async function openWindowOrServe(options: CommonOptions): Promise<void> {
  const { openApp } = await import('../open-app.ts');
  const result = await openApp(options.repo && (await projectPath(options)));
  if ('exitCode' in result) {
    process.exitCode = result.exitCode;
    return;
  }
  narrate({ tone: 'warning', text: `${result.obstacle}, so Belay serves its panel to a browser instead.` });
  await serve(options);
}

async function projectPath(options: CommonOptions): Promise<string> {
  const { repo, folder } = await projectOf(options);
  return join(repo, folder);
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) < 2 ** 16) return Number(text);
  throw new BelayError('usage', `--port takes a number up to 65535, or 0 for any free port, and not "${text}".`);
}

async function serve(options: CommonOptions & { port?: number }): Promise<void> {
  const repo = options.repo && (await projectPath(options));
  const [{ servePanel }, { announcement, keepLink }] = await Promise.all([
    import('../../panel/server.ts'),
    import('../../panel/announce.ts'),
  ]);
  const stopped = new Promise((stop) => stopSignals.forEach((signal) => process.once(signal, stop)));
  await using panel = await servePanel({ repo, port: options.port });
  using file = keepLink(panel);
  print(options, { url: panel.link, port: panel.port, link_file: file.path }, () => announcement(panel, file.path));
  await stopped;
  // Agents get a moment to close. A call still under way, such as a merge's gates, is not waited for.
  setTimeout(() => process.exit(), graceMs).unref();
}
