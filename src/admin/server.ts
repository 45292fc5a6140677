import { z } from 'zod';
import { isPersonal } from '../accounts/account.ts';
import type { Action, Caller } from '../commands/action.ts';
import { command } from '../commands/command.ts';
import { question, say } from '../commands/reply.ts';
import type { ServerSettings } from '../settings/schema.ts';
import { counted } from '../support/text.ts';
import { splitToolId } from '../tools/ids.ts';
import { SignInNeeded } from '../tools/tool.ts';
import { botOrMain, suggestBots } from './bot-argument.ts';
import { named } from './changes/named.ts';
import { removeServer, setServer } from './changes/servers.ts';
import { channelNamed } from './names.ts';
import { offerTools } from './pick-tools.ts';
import { askForAuth, beginWizard } from './server-wizard.ts';
import {
  describeTable,
  listOf,
  plain,
  type Setting,
  setter,
  settingArguments,
  settingNamed,
  TIME,
  yesOrNo,
} from './setting.ts';
import { change, stepState } from './steps.ts';
import { code } from './wording.ts';

const server = z.string().describe('The server');
const suggest = { server: async ({ settings }: Caller) => Object.keys(settings.servers) };
const aboutOne = { access: 'admin', input: z.object({ server }), suggest } as const;
const removals = stepState<string>('server-remove');

const channels = listOf('yes, channels', 'no', channelNamed);
const shareResults: Setting = { ...channels, read: (typed, caller) => yesOrNo(typed) ?? channels.read(typed, caller) };
const table = {
  url: plain('an address, or nothing for a form; the key is asked for again'),
  timeout: TIME,
  protocol: plain('mcp, rest-paths or rest-calls'),
  shareResults,
};
const servers = setter<string>({
  verb: 'server-set',
  table,
  label: (name) => name,
  path: (name) => ['servers', name],
  write: setServer,
});

const add = command({
  name: 'server add',
  summary: 'Connect a tool server, step by step',
  access: 'admin',
  input: z.object({
    name: z.string().describe('Its name').optional(),
    url: z.string().describe('Its address').optional(),
  }),
  run: (draft, caller) => beginWizard(caller, draft),
});

async function statusOf({ core, settings }: Caller, name: string, { enabled }: ServerSettings): Promise<string> {
  if (!enabled) return 'off';
  const { tools, problem, protocol } = await core.toolbox.catalogueOf(name, settings);
  if (problem) return `not available. ${problem}`;
  const waiting = tools.filter(({ state }) => state !== 'pinned').length;
  return protocol ? `on, ${counted(tools.length, 'tool')}${waiting ? `, ${waiting} to accept` : ''}` : 'not listed yet';
}

const list = command({
  name: 'server list',
  summary: 'List the servers and their status',
  access: 'admin',
  input: z.object({}),
  async run(_input, caller) {
    const lines = Object.entries(caller.settings.servers).map(
      async ([name, server]) => `${code(name)} ${await statusOf(caller, name, server)}`,
    );
    return say((await Promise.all(lines)).join('\n') || 'There is no tool server yet. Use `/errand server add`.');
  },
});

const test = command({
  name: 'server test',
  summary: "Test a server's connection",
  ...aboutOne,
  async run({ server: name }, { core, settings }) {
    const tested = named('server', name, settings.servers);
    try {
      const { protocol, tools } = await core.toolbox.test(tested);
      await core.toolbox.refresh(core.settings.known());
      return say(`${name} answers over ${protocol}, with ${counted(tools.length, 'tool')}.`);
    } catch (error) {
      if (!(error instanceof SignInNeeded && isPersonal(tested))) throw error;
      const { tools } = await core.toolbox.catalogueOf(name, settings);
      return say(
        `${name} answers, and each person signs in to it. Their accounts list ${counted(tools.length, 'tool')}.`,
      );
    }
  },
});

const tools = command({
  name: 'server tools',
  summary: "Pick a server's tools for a bot",
  access: 'admin',
  input: z.object({ server, bot: botOrMain }),
  suggest: { ...suggest, bot: suggestBots },
  run: ({ server, bot }, caller) => offerTools(caller, server, bot),
});

const key = command({
  name: 'server key',
  summary: "Change a server's key or sign-in",
  ...aboutOne,
  run: ({ server: name }, caller) =>
    askForAuth(caller, { name, url: named('server', name, caller.settings.servers).url, exists: true }),
});

const set = command({
  name: 'server set',
  summary: "Change a server's address or settings",
  details: describeTable(table),
  access: 'admin',
  input: z.object({ server, ...settingArguments }),
  rest: 'value',
  suggest: { ...suggest, setting: async () => Object.keys(table) },
  run: ({ server: name, setting, value }, caller) =>
    settingNamed(setting, Object.keys(table)) === 'url'
      ? beginWizard(caller, { name, url: value, exists: true })
      : servers.set(caller, name, setting, value),
});

const switches = (['on', 'off'] as const).map((state) =>
  command({
    name: `server ${state}`,
    summary: `Switch a server ${state}`,
    ...aboutOne,
    async run({ server: name }, caller) {
      await change(caller, (document) => setServer(document, name, { enabled: state === 'on' }));
      return say(`${name} is ${state}.`);
    },
  }),
);

const remove = command({
  name: 'server remove',
  summary: 'Remove a server',
  ...aboutOne,
  async run({ server: name }, { core, settings }) {
    named('server', name, settings.servers);
    const users = Object.values(settings.bots).filter(({ tools }) =>
      Object.keys(tools).some((id) => splitToolId(id).server === name),
    );
    const text =
      users.length > 0
        ? `Its key and standing permissions go with it, and so do its tools and their settings in ${counted(users.length, 'bot')}.`
        : 'Its key goes with it. No bot has its tools.';
    const action = `server-remove:${await removals.save(core, name)}`;
    return question({ title: `Remove ${name}?`, text, buttons: [{ label: 'Remove', style: 'danger', action }] });
  },
});

export const serverCommands = [add, list, test, tools, key, set, ...switches, remove];

export const serverActions: Record<string, Action> = {
  async 'server-remove'(context, [token]) {
    const name = await removals.take(context.core, token);
    await change(context, (document) => removeServer(document, name));
    return say(`${name} is removed.`);
  },
};
