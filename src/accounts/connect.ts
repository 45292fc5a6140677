import { identityOf, isAdmin } from '../access/people.ts';
import { meetNeed } from '../approvals/needs.ts';
import type { Reply } from '../channel/content.ts';
import type { Person, PersonId } from '../channel/message.ts';
import type { Caller } from '../commands/action.ts';
import type { Core } from '../core.ts';
import { singleUseLinks } from '../http/links.ts';
import { removedSince } from '../people/removals.ts';
import type { Settings } from '../settings/schema.ts';
import { audit } from '../store/audit.ts';
import { statement } from '../store/database.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { randomToken } from '../support/token.ts';
import { type NamedServer, serversIn } from '../tools/server.ts';
import { type Grant, hasAccounts, isPersonal, ownerOf, SHARED } from './account.ts';
import { challengesOf } from './challenges.ts';
import { disconnect } from './disconnect.ts';
import { CONNECT_VERB } from './keyring.ts';

export const KEY_VERB = 'account-key';

/** Someone's wish to connect an account, as a sign-in link remembers it. */
export type Ticket = { serverId: string; owner: string; person: Person; isOperator: boolean; issuedAt: number };

export const signInLinks = singleUseLinks<Ticket>('connect');

const OUTDATED = 'The settings have changed since this link was made. Ask again in your chat.';

const WAITING = statement<{ id: string; round: number }>(
  'calls-waiting-for-account',
  `SELECT id, round FROM "AgentToolExecution" WHERE "expiresAt" IS NOT NULL AND status = 'waiting'
     AND need->>'verb' = '${CONNECT_VERB}' AND need->'detail'->>'serverId' = $1 AND need->'detail'->>'owner' = $2`,
);

/** Whose account this person may connect or disconnect on a server. */
export function ownerFor({ core, settings, person }: Caller, { name, server }: NamedServer): string {
  if (!hasAccounts(server)) throw new UserError(`${name} has no accounts: its auth setting is all that it uses.`);
  if (!isPersonal(server) && !isAdmin(core, settings, person.id)) {
    throw new UserError(`${name} uses one shared account. Ask an admin to use \`/errand account connect ${name}\`.`);
  }
  return ownerOf(server, identityOf(settings, person.id));
}

/** A private sign-in link, or the form for a key. */
export async function offerToConnect(caller: Caller, named: NamedServer): Promise<Reply> {
  const { id: serverId, name, server } = named;
  const owner = ownerFor(caller, named);
  if (server.auth.type !== 'oauth') {
    const intro = `It is stored encrypted, and sent only to ${new URL(server.url).host}, for your own calls.`;
    const fields = [{ type: 'secret' as const, name: 'key', label: 'Key' }];
    return { form: { action: `${KEY_VERB}:${serverId}`, title: `Your key for ${name}`, intro, fields } };
  }
  const { core, person } = caller;
  const ticket = { serverId, owner, person, isOperator: person.id === core.operator, issuedAt: Date.now() };
  const text = owner === SHARED ? `Sign in to ${name} with the account that everyone will use.` : `Sign in to ${name}.`;
  return signInLinks.offer(caller, ticket, { text, label: `Sign in to ${name}` });
}

export function serverWithId(settings: Settings, serverId: string): NamedServer {
  const named = serversIn(settings).find(({ id }) => id === serverId);
  if (!named) throw new UserError('That server was removed, or has a new address. Ask again in your chat.');
  return named;
}

/** The server that a ticket is for, provided that its holder may still do what it says. */
export async function checkTicket(core: Core, { serverId, owner, person, isOperator, issuedAt }: Ticket) {
  const settings = await core.settings.current();
  const named = serverWithId(settings, serverId);
  const isSame = named.server.auth.type === 'oauth' && ownerOf(named.server, identityOf(settings, person.id)) === owner;
  const isAllowed = owner !== SHARED || isOperator || isAdmin(core, settings, person.id);
  if (isSame && isAllowed && !(await removedSince(core, person.id, issuedAt))) return named;
  throw new UserError(OUTDATED);
}

/** Stores a grant, lists the server's tools with it, and lets the calls go on that waited. Says how that went. */
export async function connect(
  core: Core,
  named: NamedServer,
  owner: string,
  by: PersonId,
  grant: Grant,
  askedAt = Date.now(),
): Promise<string> {
  const { id: serverId, name } = named;
  const now = new Date();
  const sealed = core.vault.seal(JSON.stringify(grant));
  const account = { id: randomToken(), grant: sealed, connectedBy: by, connectedAt: now, listedAt: now };
  await core.database.prisma.account.upsert({
    where: { serverId_owner: { serverId, owner } },
    create: { serverId, owner, ...account },
    update: account,
  });
  if (owner !== SHARED && (await removedSince(core, by, askedAt))) {
    await disconnect(core, [owner], serverId);
    throw new UserError(OUTDATED);
  }
  await challengesOf(core.notes, serverId, owner).clear();
  await audit(core.database, by, 'connected an account', { server: name, owner });

  const sentence = await core.toolbox.listFor(named, owner).then(
    () => `${name} is connected.`,
    (error) => `The account is saved, but ${name} did not list its tools with it. ${messageOf(error)}`,
  );
  for (const { id, round } of await core.database.run(WAITING, serverId, owner)) await meetNeed(core, id, round, null);
  return sentence;
}
