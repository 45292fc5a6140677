import { createHash } from 'node:crypto';
import {
  type APIApplicationCommandBasicOption,
  type APIApplicationCommandInteractionDataOption,
  type APIApplicationCommandOption,
  type APIApplicationCommandSubcommandOption,
  type APIChatInputApplicationCommandInteractionData,
  ApplicationIntegrationType,
  InteractionContextType,
  ApplicationCommandOptionType as OptionType,
  type REST,
  type RESTPostAPIChatInputApplicationCommandsJSONBody,
  Routes,
} from 'discord.js';
import type { CommandSummary, Host } from '../../src/channel/host.ts';
import { cut } from '../../src/support/text.ts';
import { toAttachment } from './reading.ts';

/** Over all the names, descriptions and choices of one command. */
const MAX_COMMAND_CHARS = 8000;
const MAX_DESCRIPTION_CHARS = 100;
export const MAX_CHOICES = 25;
const MAX_FIRST_WORDS = 25;
/** The group that takes one-word commands when there are more first words than Discord allows. */
const OVERFLOW = 'more';
const FILE_OPTION = 'attachment';

type Definition = RESTPostAPIChatInputApplicationCommandsJSONBody;

/** Discord rations registrations by the day, so an unchanged command is not sent again. */
export async function registerCommands(rest: REST, applicationId: string, host: Host): Promise<void> {
  const body = [defineCommand(host.commands())];
  const note = `discord:commands:${applicationId}`;
  const digest = createHash('sha256').update(JSON.stringify(body)).digest('hex');
  if ((await host.notes.get(note)) === digest) return;
  await rest.put(Routes.applicationCommands(applicationId), { body });
  await host.notes.set(note, digest);
}

/** Shortens the longest descriptions until the whole fits. */
export function defineCommand(commands: CommandSummary[], descriptionChars = MAX_DESCRIPTION_CHARS): Definition {
  const describe = (text: string) => cut(text, descriptionChars);
  const options: APIApplicationCommandOption[] = [];
  for (const word of new Set(commands.map(({ name }) => name.split(' ')[0] ?? name))) {
    const family = commands.filter(({ name }) => name === word || name.startsWith(`${word} `));
    const members = family.map((command) => defineSubcommand(command, describe));
    // Discord lists a group's subcommands and never shows its own description.
    if (family[0]?.name === word) options.push(...members);
    else options.push({ type: OptionType.SubcommandGroup, name: word, description: word, options: members });
  }
  const definition = {
    name: 'errand',
    description: 'Use and manage Errand',
    contexts: [InteractionContextType.Guild, InteractionContextType.BotDM],
    integration_types: [ApplicationIntegrationType.GuildInstall],
    options: withinLimit(options),
  };
  const fits = sizeOf(definition) <= MAX_COMMAND_CHARS;
  return fits || descriptionChars === 1 ? definition : defineCommand(commands, descriptionChars - 1);
}

/** Discord refuses the whole command over one word too many. Those that help lists last make room. */
function withinLimit(options: APIApplicationCommandOption[]): APIApplicationCommandOption[] {
  const excess = options.length - MAX_FIRST_WORDS;
  if (excess <= 0) return options;
  const moved = options.filter((option) => option.type === OptionType.Subcommand).slice(-excess - 1);
  const kept = options.filter((option) => !moved.some((one) => one === option));
  return [...kept, { type: OptionType.SubcommandGroup, name: OVERFLOW, description: OVERFLOW, options: moved }];
}

function defineSubcommand(
  command: CommandSummary,
  describe: (text: string) => string,
): APIApplicationCommandSubcommandOption {
  const options = command.arguments.map(
    ({ name, summary, required, choices, suggests }): APIApplicationCommandBasicOption => {
      const base = {
        type: OptionType.String,
        name: optionName(name),
        description: describe(summary || name),
        required,
      } as const;
      if (!choices || choices.length > MAX_CHOICES) return suggests ? { ...base, autocomplete: true } : base;
      return { ...base, choices: choices.map((value) => ({ name: value, value })) };
    },
  );
  if (command.takesFile)
    options.push({ type: OptionType.Attachment, name: FILE_OPTION, description: describe('A file') });
  return {
    type: OptionType.Subcommand,
    name: command.name.split(' ').at(-1) ?? command.name,
    description: describe(command.summary),
    options: options.sort((a, b) => Number(b.required ?? false) - Number(a.required ?? false)),
  };
}

type Sized = { name: string; description?: string; value?: string | number; options?: Sized[]; choices?: Sized[] };

const sizeOf = ({ name, description = '', value = '', options = [], choices = [] }: Sized): number =>
  [...options, ...choices].reduce((sum, part) => sum + sizeOf(part), `${name}${description}${value}`.length);

/** Discord takes no capitals: `readOnly` is `read-only`. */
const optionName = (argument: string) => argument.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);

type Invocation = Pick<APIChatInputApplicationCommandInteractionData, 'resolved'> & {
  options?: APIApplicationCommandInteractionDataOption[];
};

/** Turns what someone filled in back into the host's own names. `focused` is the argument that they are typing. */
export function readCommand({ options = [], resolved }: Invocation, commands: CommandSummary[]) {
  const words: string[] = [];
  let given = options;
  while (given[0]?.type === OptionType.SubcommandGroup || given[0]?.type === OptionType.Subcommand) {
    if (words.length > 0 || given[0].name !== OVERFLOW) words.push(given[0].name);
    given = given[0].options ?? [];
  }
  const text = words.join(' ');
  const known = commands.find(({ name }) => name === text)?.arguments ?? [];
  const argumentFor = (option: string) => known.find(({ name }) => optionName(name) === option)?.name ?? option;

  const strings = given.filter((option) => option.type === OptionType.String);
  const focused = strings.find((option) => option.focused);
  const [file] = Object.values(resolved?.attachments ?? {});
  return {
    text,
    args: Object.fromEntries(strings.map(({ name, value }) => [argumentFor(name), mentionsToIds(value)])),
    attachment: file && toAttachment(file, file.url),
    focused: focused && { argument: argumentFor(focused.name), typed: focused.value },
  };
}

/** A value that only picks people, roles or channels names them as the settings do. Prose is left alone. */
function mentionsToIds(value: string): string {
  const mentions = /<(@[!&]?|#)(\d+)>/g;
  if (/[^\s,]/.test(value.replace(mentions, ''))) return value;
  const idOf = (_mention: string, sigil: string, id: string) => `discord:${sigil === '@&' ? 'role:' : ''}${id}`;
  return value.replaceAll('><', '> <').replace(mentions, idOf).trim();
}
