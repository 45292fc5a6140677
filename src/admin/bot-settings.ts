import { z } from 'zod';
import { botNamed } from '../agent/bots.ts';
import type { Field } from '../channel/content.ts';
import type { Action } from '../commands/action.ts';
import { command } from '../commands/command.ts';
import { say } from '../commands/reply.ts';
import { BUILT_IN_NAMES } from '../settings/schema.ts';
import { maskAddress, STORED } from '../settings/secrets.ts';
import { PROVIDERS } from '../settings/values.ts';
import { UserError } from '../support/errors.ts';
import { checkAddress } from './address.ts';
import { botArgument as bot, botOrMain, suggestBots } from './bot-argument.ts';
import { setBot, setProvider } from './changes/bots.ts';
import {
  AUDIENCE,
  describeTable,
  listOf,
  NUMBER,
  PROSE,
  plain,
  setter,
  settingArguments,
  TIME,
  YES_NO,
} from './setting.ts';
import { change, HOUR_MS, stepState, textIn } from './steps.ts';

const table = {
  description: PROSE,
  instructions: PROSE,
  model: plain('provider:model'),
  fallbackModel: plain('provider:model'),
  ...AUDIENCE,
  delegates: listOf('bots', 'none'),
  builtIns: listOf(BUILT_IN_NAMES.join(', '), 'none'),
  contextTokens: NUMBER,
  maxSteps: NUMBER,
  approvalsExpireAfter: TIME,
  schedules: YES_NO,
  includeSources: YES_NO,
};

const bots = setter<string>({
  verb: 'bot-set',
  table,
  label: (name) => name,
  path: (name) => ['bots', name],
  write: setBot,
});

/** What the form opened with, so that saving it leaves other admins' changes alone. */
const edits = stepState<Record<'description' | 'instructions', string>>('bot-edit', 24 * HOUR_MS);

const provider = z.enum(PROVIDERS).describe('The model provider');

const set = command({
  name: 'bot set',
  summary: "Change a bot's model or other setting",
  details: describeTable(table),
  access: 'admin',
  input: z.object({ bot, ...settingArguments }),
  rest: 'value',
  suggest: { bot: suggestBots, setting: async () => Object.keys(table) },
  run: ({ bot, setting, value }, caller) => bots.set(caller, bot, setting, value),
});

const edit = command({
  name: 'bot edit',
  summary: 'Edit description and instructions',
  access: 'admin',
  input: z.object({ bot: botOrMain }),
  suggest: { bot: suggestBots },
  async run({ bot: name }, { core, settings }) {
    const { description, instructions } = botNamed(settings, name);
    const fields: Field[] = [
      { name: 'description', type: 'paragraph', label: 'Description', initial: description, optional: true },
      { name: 'instructions', type: 'paragraph', label: 'Instructions', initial: instructions, optional: true },
    ];
    const token = await edits.save(core, { description: description ?? '', instructions });
    return { form: { action: `bot-edit:${name}:${token}`, title: `Edit ${name}`, submitLabel: 'Save', fields } };
  },
});

const key = command({
  name: 'bot key',
  summary: 'Give a bot its own provider key',
  access: 'admin',
  input: z.object({ bot, provider, action: z.enum(['set', 'remove']).describe('By default, set').default('set') }),
  suggest: { bot: suggestBots },
  async run({ bot: name, provider, action }, caller) {
    const { url, apiKey } = botNamed(caller.settings, name).providers[provider] ?? {};
    if (action === 'remove') {
      await change(caller, (document) => setProvider(document, name, provider, undefined));
      return say(`${name} uses the deployment's key and address for ${provider}.`);
    }
    const keeping = apiKey && 'Leave it empty to keep the stored key. A new address needs it again.';
    const fields: Field[] = [
      { name: 'apiKey', type: 'secret', label: 'API key', hint: keeping, optional: true },
      {
        name: 'url',
        type: 'text',
        label: 'Address',
        hint: 'Only if not the usual one',
        initial: url && maskAddress(url),
        optional: true,
      },
    ];
    return {
      form: { action: `bot-key:${name}:${provider}`, title: `${provider} for ${name}`, submitLabel: 'Save', fields },
    };
  },
});

export const botSettingCommands = [edit, set, key];

export const botSettingActions: Record<string, Action> = {
  ...bots.actions,

  async 'bot-edit'(context, [name = '', token]) {
    const edited = Object.entries(await edits.read(context.core, token))
      .filter(([field, shown]) => (textIn(context.values, field) ?? '') !== shown.trim())
      .map(([field]) => [field, textIn(context.values, field)]);
    await change(context, (document) => setBot(document, name, Object.fromEntries(edited)));
    return say(`The description and instructions of ${name} are saved.`);
  },

  async 'bot-key'(context, [name = '', typed]) {
    const chosen = provider.parse(typed);
    const [url, apiKey = STORED] = ['url', 'apiKey'].map((field) => textIn(context.values, field));
    if (url) checkAddress(context.core, url);
    else if (apiKey === STORED) throw new UserError('Give a key or an address. Nothing was changed.');
    await change(context, (document) => setProvider(document, name, chosen, { url, apiKey }));
    const hasKey = botNamed(context.core.settings.known(), name).providers[chosen]?.apiKey;
    return say(
      `${name} reaches ${chosen} ${url ? 'at its own address, ' : ''}${hasKey ? 'with its own key' : 'with no key'}.`,
    );
  },
};
