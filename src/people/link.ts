// Linking two accounts. The code only introduces them to each other: each then sees both named, and confirms.
import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { identityOf } from '../access/people.ts';
import type { Reply } from '../channel/content.ts';
import type { Person } from '../channel/message.ts';
import type { Action, Caller } from '../commands/action.ts';
import { command, requireMember } from '../commands/command.ts';
import { question, say } from '../commands/reply.ts';
import { audit } from '../store/audit.ts';
import { UserError } from '../support/errors.ts';
import { randomToken } from '../support/token.ts';
import { joinAccounts } from './accounts.ts';

const LIFETIME_MINUTES = 10;
const LIFETIME_MS = LIFETIME_MINUTES * 60_000;
const GONE = 'That link has expired or was cancelled. Start again with `/errand person link`.';

/** `second` is set once, by the only account that gets to spend the code. */
type Pairing = { first: Person; second?: Person; secondAgrees?: boolean };

const codeKey = (code: string) => `link-code:${code.toUpperCase().replace(/[^A-Z0-9]/g, '')}`;
const pairingKey = (token: string) => `link-pairing:${token}`;

export const link = command({
  name: 'person link',
  summary: 'Link your accounts on two platforms',
  access: 'anyone',
  input: z.object({ code: z.string().max(40).describe('The code from your other account').optional() }),
  rest: 'code',
  async run({ code }, caller) {
    if (caller.person.id === caller.core.operator)
      throw new UserError('Link accounts from the chats that they are in.');
    return code ? enterCode(caller, code) : start(caller);
  },
});

async function start(caller: Caller): Promise<Reply> {
  const { core, person } = caller;
  const { name } = await requireMember(caller);
  const token = randomToken();
  const code = Array.from({ length: 3 }, () => randomBytes(2).toString('hex').toUpperCase()).join('-');
  await core.notes.set(pairingKey(token), { first: { id: person.id, name } } satisfies Pairing, LIFETIME_MS);
  await core.notes.set(codeKey(code), token, LIFETIME_MS);
  const section = {
    title: 'Link another account of yours',
    text: 'Run this from your other account and confirm there. Then come back and press Continue.',
    fields: [{ label: 'Command', value: `/errand person link ${code}` }],
    note: `The code works once, for ${LIFETIME_MINUTES} minutes. Give it to nobody.`,
    buttons: [{ label: 'Continue', action: `link-continue:${token}` }],
  };
  return question(section);
}

async function enterCode({ core, settings, person }: Caller, code: string): Promise<Reply> {
  const token = await core.notes.take<string>(codeKey(code));
  const pairing = token && (await core.notes.get<Pairing>(pairingKey(token)));
  if (!pairing) throw new UserError('That code is wrong, used or expired. Get a new one with `/errand person link`.');
  // Tried on a copy, so that a link that cannot be made is refused before anyone confirms it.
  joinAccounts({ ...settings.links }, pairing.first.id, person.id);
  await core.notes.set(pairingKey(token), { ...pairing, second: person }, LIFETIME_MS);
  return askToConfirm(token, person, pairing.first);
}

function askToConfirm(token: string, own: Person, other: Person): Reply {
  const field = (label: string, { id, name }: Person) => ({ label, value: name ? `${id} (${name})` : id });
  const section = {
    title: 'Are both of these accounts yours?',
    fields: [field('This account', own), field('The other account', other)],
    note:
      "Each gets the other's rights and sign-ins. Anyone can choose any name, so check the other id with " +
      '/errand person show over there. If someone else sent you the code, or asked for it, cancel.',
    buttons: [
      { label: 'Link them', style: 'primary', action: `link-confirm:${token}` } as const,
      { label: 'Cancel', action: `link-cancel:${token}` },
    ],
  };
  return question(section);
}

async function pairingOf({ core, person }: Caller, token: string): Promise<Pairing> {
  const pairing = await core.notes.get<Pairing>(pairingKey(token));
  if (!pairing || ![pairing.first.id, pairing.second?.id].includes(person.id)) throw new UserError(GONE);
  return pairing;
}

function agreedAccount({ second, secondAgrees }: Pairing): Person {
  if (second && secondAgrees) return second;
  throw new UserError('Your other account has not confirmed yet. Run the command there first.');
}

const carryOn: Action = async (caller, [token = '']) => {
  const pairing = await pairingOf(caller, token);
  return askToConfirm(token, pairing.first, agreedAccount(pairing));
};

const confirm: Action = async (caller, [token = '']) => {
  const { core, person } = caller;
  const pairing = await pairingOf(caller, token);
  if (person.id !== pairing.first.id) {
    await core.notes.set(pairingKey(token), { ...pairing, secondAgrees: true }, LIFETIME_MS);
    return say(`Confirmed. To finish, press Continue as \`${pairing.first.id}\`.`);
  }

  const other = agreedAccount(pairing).id;
  await requireMember(caller);
  if (!(await core.notes.take(pairingKey(token)))) throw new UserError(GONE);
  await core.settings.change(person.id, (document) => {
    document.links ??= {};
    joinAccounts(document.links, person.id, other);
  });
  await audit(core.database, person.id, 'linked accounts', { accounts: [person.id, other] });
  const identity = identityOf(await core.settings.current(), person.id);
  return say(`\`${person.id}\` and \`${other}\` are linked, and share the sign-ins of \`${identity}\`.`);
};

const cancel: Action = async (caller, [token = '']) => {
  await pairingOf(caller, token);
  await caller.core.notes.take(pairingKey(token));
  return say('Cancelled. Nothing was linked.');
};

export const linkActions = { 'link-continue': carryOn, 'link-confirm': confirm, 'link-cancel': cancel };
