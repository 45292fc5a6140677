import { z } from 'zod';
import { botNamed } from '../agent/bots.ts';
import type { Action } from '../commands/action.ts';
import { command } from '../commands/command.ts';
import { question, say } from '../commands/reply.ts';
import { maskSecrets } from '../settings/secrets.ts';
import { UserError } from '../support/errors.ts';
import { cut } from '../support/text.ts';
import { botArgument as bot, botOrMain, suggestBots } from './bot-argument.ts';
import { bindChannel, botIn, botNames, createBot, deleteBot, setBot, unbindChannel } from './changes/bots.ts';
import { channelNamed } from './names.ts';
import { change, stepState } from './steps.ts';
import { code, codes, shown } from './wording.ts';

const MAX_LINE_CHARS = 500;

const suggest = { bot: suggestBots };
const channel = z.string().describe('By default, this one').default('here');
const deletions = stepState<string>('bot-delete');

const create = command({
  name: 'bot create',
  summary: 'Create a bot',
  access: 'admin',
  input: z.object({
    bot: z.string().describe('Its name'),
    description: z.string().describe('What it is for').optional(),
  }),
  rest: 'description',
  async run({ bot, description }, caller) {
    await change(caller, (document) => createBot(document, bot, { description }));
    return say(
      `${bot} is created. Next: \`/errand bot edit ${bot}\` for its instructions, \`/errand server tools SERVER ${bot}\` for its tools, and \`/errand bot bind ${bot}\` in each of its channels.`,
    );
  },
});

const list = command({
  name: 'bot list',
  summary: 'List the bots',
  access: 'admin',
  input: z.object({}),
  async run(_input, { settings }) {
    const lines = botNames(settings).map((name) => {
      const { enabled, channels, description } = botNamed(settings, name);
      const where = channels.length > 0 ? `, in ${codes(channels)}` : '';
      return `${code(name)} ${enabled ? 'on' : 'off'}${where}${description ? `: ${cut(shown(description), 100)}` : ''}`;
    });
    return say(lines.join('\n'));
  },
});

const show = command({
  name: 'bot show',
  summary: "Show a bot's settings",
  access: 'admin',
  input: z.object({ bot: botOrMain }),
  suggest,
  async run({ bot: name }, { core }) {
    const {
      tools = {},
      providers = {},
      limits,
      mcp,
      enabled = true,
      ...plain
    } = botIn(maskSecrets(await core.settings.document()), name);
    const access = Object.entries(providers).map(([provider, { url, apiKey }]) => [
      provider,
      `${apiKey ? 'its own key' : 'no key of its own'}${url ? `, at ${code(url)}` : ''}`,
    ]);
    const entries = [...Object.entries({ ...plain, ...limits }), ...access];
    const lines = entries.map(([setting, value]) => `${code(setting)} ${cut(shown(value), MAX_LINE_CHARS)}`);
    const more =
      Object.keys(tools).length > 0 ? `\`/errand tool list bot=${name}\` has its tools.` : 'It has no tools.';
    const offered = `Its MCP access is ${mcp?.access ?? 'off'}.`;
    return say(
      [`${name} is ${enabled ? 'on' : 'off'}.`, ...lines, `The rest is at its default. ${offered} ${more}`].join('\n'),
    );
  },
});

const switches = (['on', 'off'] as const).map((state) =>
  command({
    name: `bot ${state}`,
    summary: `Switch a bot ${state}`,
    access: 'admin',
    input: z.object({ bot }),
    suggest,
    async run({ bot }, caller) {
      await change(caller, (document) => setBot(document, bot, { enabled: state === 'on' }));
      return say(`${bot} is ${state}.`);
    },
  }),
);

const remove = command({
  name: 'bot delete',
  summary: 'Delete a bot',
  access: 'admin',
  input: z.object({ bot }),
  suggest,
  async run({ bot }, { core }) {
    // A trial on a copy, so that nobody confirms what would be refused.
    deleteBot(await core.settings.document(), bot);
    const action = `bot-delete:${await deletions.save(core, bot)}`;
    const text =
      'Its settings, keys, knowledge, schedules and permissions go with it, and main answers in its channels.';
    return question({ title: `Delete ${bot}?`, text, buttons: [{ label: 'Delete', style: 'danger', action }] });
  },
});

const bind = command({
  name: 'bot bind',
  summary: 'Have a bot answer in a channel',
  access: 'admin',
  input: z.object({ bot, channel }),
  suggest,
  async run({ bot, channel: typed }, caller) {
    const bound = channelNamed(typed, caller);
    let earlier: string | undefined;
    await change(caller, (document) => {
      earlier = bindChannel(document, bot, bound);
    });
    return say(`${bot} answers in ${code(bound)}${earlier && earlier !== bot ? `, in place of ${earlier}` : ''}.`);
  },
});

const unbind = command({
  name: 'bot unbind',
  summary: 'Take a channel from its bot',
  access: 'admin',
  input: z.object({ channel }),
  suggest: { channel: async ({ settings }) => Object.values(settings.bots).flatMap(({ channels }) => channels) },
  async run({ channel: typed }, caller) {
    const bound = channelNamed(typed, caller);
    await change(caller, (document) => {
      if (!unbindChannel(document, bound)) throw new UserError(`No bot is bound to ${code(bound)}.`);
    });
    return say(`${code(bound)} is no longer bound to a bot.`);
  },
});

export const botCommands = [create, list, show, ...switches, remove, bind, unbind];

export const botActions: Record<string, Action> = {
  async 'bot-delete'(context, [token]) {
    const name = await deletions.take(context.core, token);
    await change(context, (document) => deleteBot(document, name));
    return say(`${name} is deleted.`);
  },
};
