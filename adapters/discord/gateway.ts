import { once } from 'node:events';
import {
  type APIApplication,
  type APIInteraction,
  Client,
  Events,
  GatewayDispatchEvents,
  GatewayIntentBits,
  Options,
  Routes,
} from 'discord.js';
import type { Host } from '../../src/channel/host.ts';
import { messageOf, UserError } from '../../src/support/errors.ts';
import type { Log } from '../../src/support/log.ts';
import { backOffMs, pause } from '../../src/support/time.ts';
import { type Api, type Credentials, restOptions } from './api.ts';
import { registerCommands } from './commands.ts';
import type { Posted } from './inbound.ts';
import { createIntake } from './intake.ts';
import { INTENT_ADVICE, mayReadContent } from './intent.ts';
import { createInteractions } from './interactions.ts';
import type { NoteMember } from './people.ts';

/** A process that has not got its turn by then is a standby, and counts as started. */
const STANDBY_AFTER_MS = 2000;
const FIRST_RECONNECT_MS = 1000;
/** Discord resets the token of a bot that starts a thousand sessions in a day. */
const LONGEST_RECONNECT_MS = 5 * 60_000;

type Dependencies = { credentials: Credentials; api: Api; botId: string; host: Host; noteMember: NoteMember; log: Log };

/** Discord gives every session every click and form, so one process at a time holds one. */
export async function listen(dependencies: Dependencies): Promise<{ close(): Promise<void> }> {
  const { host, log, botId } = dependencies;
  const closing = new AbortController();
  let running = Promise.resolve();
  let started = false;

  await new Promise<void>((resolve, reject) => {
    const standby = setTimeout(resolve, STANDBY_AFTER_MS);
    running = host
      .exclusively(`gateway:${botId}`, closing.signal, async (signal) => {
        clearTimeout(standby);
        for (let failures = 1; !signal.aborted; failures++) {
          try {
            await holdSession(dependencies, signal, resolve);
          } catch (error) {
            if (!started) throw new UserError(`Could not connect to Discord's gateway: ${messageOf(error)}.`);
            log.error({ error }, "Lost Discord's gateway, and will connect again");
            await pause(backOffMs(failures, FIRST_RECONNECT_MS, LONGEST_RECONNECT_MS), signal);
          }
        }
      })
      .catch(reject);
  });
  started = true;

  return {
    close() {
      closing.abort();
      return running;
    },
  };
}

/** Receives until `stop` aborts. The library resumes a broken connection; this throws once it has given up. */
async function holdSession(
  { credentials, api, botId, host, noteMember, log }: Dependencies,
  stop: AbortSignal,
  onReady: () => void,
) {
  const application = await api.get<APIApplication>(Routes.currentApplication());
  if (!mayReadContent(application)) log.info(INTENT_ADVICE);
  const client = createClient(credentials, mayReadContent(application));

  const ended = new AbortController();
  const signal = AbortSignal.any([stop, ended.signal]);
  const intake = createIntake({ client, botId, host, log, signal });
  const interactions = createInteractions(client.rest, host, log);

  client.on(Events.Error, (error) => log.warn({ error }, 'Discord client error'));
  client.on(Events.ShardError, (error) => log.warn({ error }, 'Discord gateway error'));
  client.on(Events.ShardDisconnect, ({ code }) =>
    ended.abort(new Error(`Discord closed the connection with code ${code}`)),
  );
  client.ws.on(GatewayDispatchEvents.Ready, () => intake.catchUp(once(client, Events.ShardReady, { signal })));
  client.ws.on(GatewayDispatchEvents.MessageCreate, (posted: Posted) => {
    if (posted.guild_id && posted.member) noteMember(posted.guild_id, posted.author, posted.member);
    intake.receive(posted);
  });
  client.ws.on(GatewayDispatchEvents.InteractionCreate, (interaction: APIInteraction) => {
    const { guild_id: guild, member } = interaction;
    if (guild && member) noteMember(guild, member.user, member);
    interactions.receive(interaction);
  });

  const over = signal.aborted ? Promise.resolve() : once(signal, 'abort');
  try {
    await Promise.race([client.login(credentials.token), over]);
    signal.throwIfAborted();
    onReady();
    registerCommands(client.rest, application.id, host).catch((error: unknown) =>
      log.error({ error }, 'Could not register /errand with Discord'),
    );
    await over;
    signal.throwIfAborted();
  } catch (error) {
    if (!stop.aborted) throw error;
  } finally {
    ended.abort();
    await client.destroy();
    await Promise.all([intake.drain(), interactions.drain()]);
  }
}

/** Events are read raw, so the client keeps only guilds, their channels and their roles. */
function createClient(credentials: Credentials, readsContent: boolean): Client {
  const { Guilds, GuildMessages, DirectMessages, MessageContent } = GatewayIntentBits;
  const onlyTheBot = {
    maxSize: 0,
    keepOverLimit: (who: { id: string; client: Client }) => who.id === who.client.user?.id,
  };
  return new Client({
    intents: [Guilds, GuildMessages, DirectMessages, ...(readsContent ? [MessageContent] : [])],
    makeCache: Options.cacheWithLimits({ MessageManager: 0, UserManager: onlyTheBot, GuildMemberManager: onlyTheBot }),
    // No outbox stands behind catching up or a private reply, so this client does wait out a rate limit.
    rest: restOptions(credentials),
  });
}
