import { identityOf } from '../access/people.ts';
import { admits, standingOf } from '../access/standing.ts';
import type { Person } from '../channel/message.ts';
import type { Core } from '../core.ts';
import type { BotSettings, Settings } from '../settings/schema.ts';
import { statement } from '../store/database.ts';
import { UserError } from '../support/errors.ts';
import { hashOf } from '../support/token.ts';
import { mcpPlace } from './adapter.ts';
import { type Endpoint, urlOf } from './endpoints.ts';

export type McpCaller = {
  /** The sender of their turns. */
  person: Person;
  /** Whose questions are counted together: a person, or else a network address. */
  countedAs: string;
  /** Who may go on with their conversations. Never an address, since an assistant's changes from call to call. */
  owner: string;
};

/** One request to an open endpoint, with the settings as they are at that moment. */
export type Visit = {
  core: Core;
  settings: Settings;
  endpoint: Endpoint;
  botName: string;
  bot: BotSettings;
  address: string;
  /** Absent when the endpoint needs a key or a sign-in, and got neither. */
  caller?: McpCaller;
};

export type AdmittedVisit = Required<Visit>;

type Found = {
  id: string;
  bot: string;
  version: number;
  key: { id: string; name: string } | null;
  person: Person | null;
};

const FIND = statement<Found>(
  'find-mcp-endpoint',
  `SELECT id, bot, (SELECT version FROM "Settings"),
     (SELECT json_build_object('id', id, 'name', name) FROM "McpKey" WHERE hash = $2 AND "endpointId" = endpoint.id) AS key,
     (SELECT json_strip_nulls(json_build_object('id', person, 'name', "personName")) FROM "McpSignIn"
      WHERE "accessHash" = $2 AND "endpointId" = endpoint.id AND "accessExpiresAt" > now()) AS person
   FROM "McpEndpoint" endpoint WHERE "slugHash" = $1`,
);

type Knock = { slug: string; bearer?: string; address: string };

/** Undefined when no bot is open at this URL. Nothing is cached, so whatever is revoked stops working at once. */
export async function visitOf(core: Core, { slug, bearer, address }: Knock): Promise<Visit | undefined> {
  const [found] = await core.database.run(FIND, hashOf(slug), bearer && hashOf(bearer));
  if (!found) return undefined;
  const settings = await core.settings.current(found.version);
  const bot = settings.bots[found.bot];
  if (!bot?.enabled || bot.mcp.access === 'off') return undefined;
  const caller = bot.mcp.access === 'url' ? anyoneAt(address) : bearerOf(found, settings, address);
  return {
    core,
    settings,
    endpoint: { id: found.id, url: urlOf(core, slug) },
    botName: found.bot,
    bot,
    address,
    caller,
  };
}

const anyoneAt = (address: string): McpCaller => ({
  person: { id: `mcp:${address}`, name: 'An assistant' },
  countedAs: address,
  owner: 'anyone',
});

function bearerOf({ key, person }: Found, settings: Settings, address: string): McpCaller | undefined {
  if (person) return { person, countedAs: identityOf(settings, person.id), owner: person.id };
  if (!key) return undefined;
  const holder = { id: `mcp:${key.name}@${address}`, name: `An assistant with the key "${key.name}"` };
  return { person: holder, countedAs: address, owner: key.id };
}

/** The check that a turn begins with, for what reaches a bot without one. */
export async function requireAudience(
  { core, settings, botName, bot }: Pick<Visit, 'core' | 'settings' | 'botName' | 'bot'>,
  person: Person,
): Promise<void> {
  const standing = await standingOf(core, settings, { person, place: mcpPlace(botName) }, false);
  if ('refusal' in standing) throw new UserError(standing.refusal);
  if (!admits(bot, standing))
    throw new UserError(`${botName} is not open to you over MCP. Ask an Errand admin for access.`);
}
