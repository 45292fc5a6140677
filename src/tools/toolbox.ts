import { isDeepStrictEqual } from 'node:util';
import { hasAccounts, isPersonal, SHARED } from '../accounts/account.ts';
import { createKeyring, signInAdvice } from '../accounts/keyring.ts';
import type { BotSettings, ServerSettings, Settings } from '../settings/schema.ts';
import type { SettingsStore } from '../settings/store.ts';
import type { Database } from '../store/database.ts';
import type { Notes } from '../store/notes.ts';
import type { Session } from '../store/session.ts';
import type { Signals } from '../store/signals.ts';
import type { Vault } from '../store/vault.ts';
import { UserError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import { summarize } from './adapt.ts';
import { assembleTools, NO_TOOLS } from './bot-tools.ts';
import { createCatalogue } from './catalogue.ts';
import { describeChange } from './change.ts';
import { denialIn, type Endpoint } from './connection.ts';
import { type Credential, credentialOf } from './credential.ts';
import { splitToolId } from './ids.ts';
import { ANONYMOUS } from './listers.ts';
import { listTools } from './listing.ts';
import { createPool } from './pool.ts';
import { createRefresher } from './refresher.ts';
import { failureText } from './result.ts';
import { type NamedServer, requireServer, serversIn } from './server.ts';
import { type BotTools, type Protocol, SignInNeeded, type Toolbox } from './tool.ts';

type Parts = {
  database: Database;
  session: Session;
  signals: Signals;
  vault: Vault;
  notes: Notes;
  settings: Pick<SettingsStore, 'known'>;
  /** The guarded one, since users give the servers' addresses. */
  fetch: typeof fetch;
  log: Log;
};

const NEEDS_OAUTH = 'It needs a sign-in. Choose OAuth as its auth.';

export function createToolbox(given: Parts): Toolbox {
  const { database, signals, vault, fetch, log } = given;
  const pool = createPool();
  const keyring = createKeyring(given);
  const catalogue = createCatalogue(database, signals);
  const assembled = new WeakMap<BotSettings, { settings: Settings; version: number; tools: Promise<BotTools> }>();
  const refresher = createRefresher({ ...given, catalogue, list });
  const { listFor, noteUse } = refresher;
  const parts = { catalogue, pool, keyring, vault, endpointOf, listFor, noteUse };

  function endpointOf(url: string, credential: Credential): Endpoint {
    const onWarning = (detail: unknown) =>
      log.warn({ detail: failureText(detail, credential.redact) }, 'A tool server strays from MCP');
    return { url, credential, fetch, onWarning, onToolsChanged: () => refresher.markStale(url) };
  }

  const listWith = (server: ServerSettings, credential: Credential, likely?: Protocol) =>
    listTools(pool, endpointOf(server.url, credential), server, likely);

  /** With the settings' own key, or with none. */
  async function listPlainly(server: ServerSettings, advice: string, likely?: Protocol) {
    try {
      return await listWith(server, credentialOf(server), likely);
    } catch (error) {
      const cause = denialIn(error);
      if (cause && hasAccounts(server)) throw new SignInNeeded(advice, { cause });
      const offersOAuth = server.auth.type === 'none' && cause?.challenge?.includes('resource_metadata=');
      throw offersOAuth ? new UserError(NEEDS_OAUTH) : error;
    }
  }

  function list(named: NamedServer, lister: string, likely?: Protocol) {
    const { name, server } = named;
    if (lister === ANONYMOUS || !hasAccounts(server)) return listPlainly(server, signInAdvice(name), likely);
    return keyring.use(named, lister, pool.closing, (credential) => listWith(server, credential, likely));
  }

  async function storedTool(id: string, settings: Settings) {
    const { server, name } = splitToolId(id);
    const tool = (await catalogue.load(requireServer(server, settings).id)).tools.find((tool) => tool.name === name);
    if (!tool) throw new UserError(`${server} lists no tool named ${name}.`);
    return tool;
  }

  return {
    toolsOf(bot, settings) {
      const version = catalogue.version();
      const known = assembled.get(bot);
      if (known?.settings === settings && known.version === version) return known.tools;
      const tools = assembleTools(parts, bot, settings);
      assembled.set(bot, { settings, version, tools });
      tools.catch(() => assembled.delete(bot));
      return tools;
    },

    refresh: refresher.refresh,
    onChange: refresher.onChange,
    listFor,

    async catalogueOf(name, settings) {
      const { tools, ...server } = await catalogue.load(requireServer(name, settings).id);
      const summaries = tools.map(({ latest, state, fingerprint }) => ({ ...summarize(latest), state, fingerprint }));
      return { ...server, tools: summaries };
    },

    async test(server) {
      const stored = serversIn(given.settings.known()).find((each) => isDeepStrictEqual(each.server, server));
      const { protocol, definitions } = await (stored
        ? list(stored, isPersonal(server) ? ANONYMOUS : SHARED)
        : listPlainly(server, signInAdvice('NAME')));
      if (definitions.length > 0) return { protocol, tools: definitions.map(summarize) };
      throw hasAccounts(server) ? new SignInNeeded(signInAdvice(stored?.name ?? 'NAME')) : new UserError(NO_TOOLS);
    },

    challengesOf: (server) =>
      listWith(server, credentialOf(server)).then(
        () => [],
        (error) => [denialIn(error)?.challenge ?? []].flat(),
      ),

    changeOf: async (id, settings) => describeChange(splitToolId(id).server, await storedTool(id, settings)),

    accept: async (id, fingerprint, settings) => catalogue.accept({ ...(await storedTool(id, settings)), fingerprint }),

    async close() {
      await Promise.all([refresher.close(), pool.close()]);
    },
  };
}
