import { createRequire } from 'node:module';
import { Command, Option } from 'commander';
import type { Platform } from '../../src/channel/adapter.ts';
import { ROLES } from './roles.ts';

const { version, description } = createRequire(import.meta.url)('#package');

/** Each command's code is loaded only when it runs, so that `--help` and `--version` are quick. */
export async function runCli(platforms: Platform[]): Promise<void> {
  const program = new Command('errand').description(description).version(version).enablePositionalOptions();
  const config = new Option('--config <file>', 'the config file (default: errand.yaml, if there is one)');
  const run = async (work: Parameters<typeof import('./process.ts').runProcess>[1]) =>
    (await import('./process.ts')).runProcess(platforms, work);

  program
    .command('start')
    .description('Migrate, apply the config file, and serve')
    .addOption(config)
    .addOption(new Option('--role <role...>', 'run only these parts').choices(ROLES))
    .option('--heartbeat <file>', 'touch this file every two seconds while healthy')
    .action((options) => run(async (process) => (await import('./start.ts')).start(process, platforms, options)));

  program
    .command('chat')
    .description('Chat in the terminal')
    .argument('[bot]', 'by default main, or the demo while no bot is configured')
    .addOption(config)
    .action((bot, options) => run(async (process) => (await import('./chat.ts')).chat(process, { bot, ...options })));

  program
    .command('setup')
    .description('Connect a chat platform, step by step')
    .addArgument(program.createArgument('<platform>').choices(platforms.map(({ name }) => name)))
    .action((name) => {
      const platform = platforms.find((candidate) => candidate.name === name) as Platform;
      return run(async (process) => (await import('./setup.ts')).setUp(process, platform));
    });

  const settings = program.command('config').description('Settings as YAML');
  settings
    .command('apply')
    .description('Apply what changed in a config file')
    .argument('<file>')
    .action((file) => run(async (process) => (await import('./config.ts')).applyConfig(process, file)));
  settings
    .command('export')
    .description('Print the settings, without secrets')
    .action(() => run(async (process) => (await import('./config.ts')).exportConfig(process)));

  program
    .command('doctor')
    .description('Check storage, tokens, models, tool servers and the public URL')
    .addOption(config)
    .action((options) => run(async (process) => (await import('./doctor.ts')).doctor(process, platforms, options)));

  program
    .command('backup')
    .description('Write all data to a file, without the secret key')
    .argument('<file>')
    .action((file) => run(async (process) => (await import('./backup.ts')).backup(process, file)));

  program
    .command('restore')
    .description('Load a backup, while Errand is stopped')
    .argument('<file>')
    .option('--replace', 'delete the data that is there now')
    .action((file, { replace }) =>
      run(async (process) => (await import('./backup.ts')).restore(process, platforms, file, replace)),
    );

  const ownCommands = program.commands.map((command) => command.name());
  if (![...ownCommands, '--version', '-V'].includes(process.argv[2] ?? '')) {
    program.addHelpText('after', (await import('./help.ts')).chatCommandsHelp());
  }
  program
    .helpCommand(false)
    .argument('[command...]')
    .usage('<command>')
    .passThroughOptions()
    .action(async (words: string[]) => {
      const [first = 'help', topic] = words;
      if (first === 'help' && !topic) program.help();
      if (first === 'help') program.commands.find((command) => command.name() === topic)?.help();
      const { asChatCommand } = await import('./help.ts');
      await run(async (process) => (await import('./chat.ts')).runOnce(process, asChatCommand(words, ownCommands)));
    });

  await program.parseAsync();
}
