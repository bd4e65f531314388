import type { Command } from 'commander';
import { helpGroups } from '../help-groups.ts';
import { api, print, subcommand, type CommonOptions } from '../session.ts';

export function addNightCommands(program: Command): void {
  subcommand(program, 'test-webhook', 'send a test message to the webhook in config.toml')
    .helpGroup(helpGroups.setUp)
    .action(async (options: CommonOptions) =>
      print(options, await api.night.testWebhook({}), ({ host, format }) => `${host} took a ${format} message.`),
    );
}
