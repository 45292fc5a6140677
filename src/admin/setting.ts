// `set` commands: each has a table that says how its settings are typed. The schema then checks what was read.
import { z } from 'zod';
import type { Reply } from '../channel/content.ts';
import type { Action, Caller } from '../commands/action.ts';
import { say } from '../commands/reply.ts';
import type { SettingsDocument } from '../settings/schema.ts';
import { maskSecrets, valueAt } from '../settings/secrets.ts';
import { UserError } from '../support/errors.ts';
import { cut, didYouMean } from '../support/text.ts';
import { itemsOf, placeNamed, principalNamed } from './names.ts';
import { change, stepState, textIn } from './steps.ts';
import { code, shown } from './wording.ts';

export type Setting = {
  /** What may be typed. */
  takes: string;
  read(typed: string, caller: Caller): unknown;
};
export type SettingTable = Record<string, Setting>;

const MAX_ECHO_CHARS = 300;
const RESET = /^default$/i;

export const plain = (takes: string): Setting => ({ takes, read: (typed) => typed });
/** Asked for in a form when no value is typed. */
export const PROSE = plain('text');
export const TIME = plain('a time, like 30s or 24h');

const stringbool = z.stringbool();
export const yesOrNo = (typed: string): boolean | undefined => stringbool.safeParse(typed).data;
export const YES_NO: Setting = { takes: 'yes or no', read: (typed) => yesOrNo(typed) ?? refuse(typed, YES_NO) };

export const NUMBER: Setting = {
  takes: 'a whole number',
  read: (typed) =>
    /^(\d+|\d{1,3}([,_ ]\d{3})+)$/.test(typed) ? Number(typed.replace(/\D/g, '')) : refuse(typed, NUMBER),
};

function refuse(typed: string, { takes }: Pick<Setting, 'takes'>): never {
  throw new UserError(`Write ${takes}, not "${typed}".`);
}

/** `unset` is the word for the setting's default, beside `default` itself. */
export const listOf = (takes: string, unset: string, readItem: Setting['read'] = (item) => item): Setting => ({
  takes: `${takes}, or ${unset}`,
  read(typed, caller) {
    if (typed.toLowerCase() === unset) return undefined;
    const items = itemsOf(typed);
    return items.length > 0 ? items.map((item) => readItem(item, caller)) : refuse(typed, { takes });
  },
});

export const AUDIENCE = {
  who: listOf('people, groups, admins', 'everyone', principalNamed),
  where: listOf('channels, spaces, direct, mcp', 'everywhere', placeNamed),
};

export const describeTable = (table: SettingTable): string =>
  [
    ...Object.entries(table).map(([name, { takes }]) => `${code(name)} ${takes}`),
    'The value `default` clears a setting.',
  ].join('\n');

export const settingArguments = {
  setting: z.string().describe('The setting'),
  value: z.string().describe('Its value, or default').optional(),
};

/** `read-only` and `readonly` are `readOnly`. */
export function settingNamed(typed: string, names: string[]): string {
  const name = names.find((known) => known.toLowerCase() === typed.toLowerCase().replace(/[-_]/g, ''));
  if (name) return name;
  throw new UserError(`There is no setting "${typed}".${didYouMean(typed, names) || ` Use ${names.join(', ')}.`}`);
}

export const readSetting = ({ read }: Setting, typed: string, caller: Caller): unknown =>
  RESET.test(typed) ? undefined : read(typed, caller);

type Kind<Target> = {
  /** Of the form's action. */
  verb: string;
  table: SettingTable;
  label(target: Target): string;
  /** Where in the document its settings are. */
  path(target: Target): string[];
  write(document: SettingsDocument, target: Target, settings: object): void;
  /** A sentence on where the setting does not hold. */
  exceptions?(caller: Caller, target: Target, name: string): string | undefined;
};

/** Setting one thing on a bot, a tool or a server: from what was typed, or from a form for prose. */
export function setter<Target>({ verb, table, label, path, write, exceptions }: Kind<Target>) {
  const asked = stepState<{ target: Target; name: string }>(verb);

  async function store(caller: Caller, target: Target, name: string, value: unknown): Promise<Reply> {
    await change(caller, (document) => write(document, target, { [name]: value }));
    const now = value === undefined ? 'is back at its default.' : `is now: ${cut(shown(value), MAX_ECHO_CHARS)}`;
    const lines = [`${code(name)} of ${label(target)} ${now}`, exceptions?.(caller, target, name)];
    return say(lines.filter(Boolean).join('\n'));
  }

  async function set(caller: Caller, target: Target, typedName: string, typed: string | undefined): Promise<Reply> {
    const name = settingNamed(typedName, Object.keys(table));
    const setting = table[name] as Setting;
    if (typed) return store(caller, target, name, readSetting(setting, typed, caller));
    if (setting !== PROSE) throw new UserError(`Give ${code(name)} a value: ${setting.takes}.`);

    const document = maskSecrets(await caller.core.settings.document());
    // A trial, so that nobody writes a page for something that is not there.
    write(document, target, {});
    const initial = valueAt(document, [...path(target), name]) as string | undefined;
    const action = `${verb}:${await asked.save(caller.core, { target, name })}`;
    const field = { name: 'text', type: 'paragraph', label: name, initial, optional: true } as const;
    return { form: { action, title: label(target), submitLabel: 'Save', fields: [field] } };
  }

  const submit: Action = async (context, [token]) => {
    const { target, name } = await asked.read(context.core, token);
    return store(context, target, name, textIn(context.values, 'text'));
  };

  return { set, actions: { [verb]: submit } };
}
