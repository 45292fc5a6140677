import { setMaxListeners } from 'node:events';
import { type Client, Status } from 'discord.js';
import type { Host } from '../../src/channel/host.ts';
import { keepTrying } from '../../src/channel/keep-trying.ts';
import type { Log } from '../../src/support/log.ts';
import { pause } from '../../src/support/time.ts';
import { type Backlog, createBacklog } from './backlog.ts';
import { findGaps, findOutage, type Gap, noteCaughtUp, noteHeard, readGap, unlessGone } from './catch-up.ts';
import { isFromPerson, type Posted, type Surroundings, toMessage } from './inbound.ts';
import { isOpenChannel, type Room, replyChains } from './place.ts';

const CHECKPOINT_MS = 60_000;
/** A tenth of the 50 requests a second that Discord allows a bot. */
const BACKLOG_PAUSE_MS = 200;

type Dependencies = { client: Client; botId: string; host: Host; log: Log; signal: AbortSignal };

/**
 * Hands messages to the host. The gateway takes no acknowledgement and sends nothing twice, so each channel has a
 * lane in which a message is tried until it is stored, and in which what was missed goes before what is live.
 */
export function createIntake({ client, botId, host, log, signal }: Dependencies) {
  // Every read of a catch-up listens to it.
  setMaxListeners(0, signal);
  const chains = replyChains(host.notes);
  const lanes = new Map<string, Promise<void>>();
  let gapsQueued = Promise.resolve();
  let backlog: Backlog | undefined;

  const report = (error: unknown) => log.warn({ error }, 'Could not take in Discord messages');

  /** A thread also waits for its parent, where the message that began its conversation may still be. */
  function enqueue(channel: string, job: () => Promise<void>) {
    const known = client.channels.cache.get(channel);
    const parent = known?.isThread() ? known.parentId : undefined;
    const done: Promise<void> = Promise.all([lanes.get(channel), parent && lanes.get(parent)])
      .then(job)
      .catch(report)
      .then(() => void (lanes.get(channel) === done && lanes.delete(channel)));
    lanes.set(channel, done);
    return done;
  }

  /** Once Errand is stopping, nothing more is stored: a later message would hide an earlier one from catching up. */
  const insist = <Result>(attempt: () => Promise<Result>) => keepTrying(log, signal, attempt);

  async function roomOf(id: string, guild?: string): Promise<Room> {
    const channel = guild ? await client.channels.fetch(id, { allowUnknownGuild: true }).catch(unlessGone) : null;
    return { id, guild, parent: (channel?.isThread() && channel.parentId) || undefined };
  }

  async function surroundingsOf(posted: Posted): Promise<Surroundings> {
    const room = await roomOf(posted.channel_id, posted.guild_id);
    const { referenced_message: answered, mention_roles: roles } = posted;
    const guild = roles.length > 0 ? client.guilds.cache.get(room.guild ?? '') : undefined;
    const chain = isOpenChannel(room) && answered?.author.id === botId ? await chains.rootOf(answered) : undefined;
    if (chain) await chains.extend(chain, posted.id);
    return { room, botId, botRole: guild?.roles.botRoleFor(botId)?.id, chain };
  }

  async function store(posted: Posted) {
    const surroundings = await insist(() => surroundingsOf(posted));
    const message = surroundings && toMessage(posted, surroundings);
    if (message) await insist(() => host.receive(message));
  }

  async function storeGap(gap: Gap) {
    const missed = (await insist(() => readGap(client.rest, gap, log, signal))) ?? [];
    for (const posted of missed.filter(isFromPerson)) await store({ ...posted, guild_id: gap.guild });
  }

  async function storeBacklogOf(channel: string, before?: string) {
    const gap = await insist(async () => backlog?.take(channel));
    if (gap) await storeGap({ ...gap, before });
  }

  /** Ends early if a newer session has a backlog of its own. */
  async function workOff(own: Backlog) {
    for (const channel of (await insist(own.channels)) ?? []) {
      if (!(await pause(BACKLOG_PAUSE_MS, signal)) || backlog !== own) return;
      await enqueue(channel, () => storeBacklogOf(channel));
    }
  }

  async function queueGaps(connectedAt: number) {
    const outage = await insist(() => findOutage(host));
    const gaps = outage && (await insist(() => findGaps(client, host, outage.since)));
    if (!gaps) return;
    for (const gap of gaps) void enqueue(gap.channel, () => storeGap(gap));
    const own = outage.isFirstSession ? undefined : createBacklog(host, outage.since, connectedAt, gaps);
    backlog = own;
    Promise.all(lanes.values())
      .then(() => (signal.aborted ? undefined : noteCaughtUp(host, connectedAt)))
      .then(() => own && workOff(own))
      .catch(report);
  }

  async function storeLive(posted: Posted) {
    if (!posted.guild_id) await storeBacklogOf(posted.channel_id, posted.id);
    await store(posted);
  }

  async function keepCheckpoint() {
    while (await pause(CHECKPOINT_MS, signal)) {
      await gapsQueued;
      const connected = !signal.aborted && client.ws.shards.first()?.status === Status.Ready;
      if (connected && lanes.size === 0) await noteHeard(host).catch(report);
    }
  }
  void keepCheckpoint();

  return {
    receive(posted: Posted) {
      if (isFromPerson(posted)) void gapsQueued.then(() => enqueue(posted.channel_id, () => storeLive(posted)));
    },
    /** A new session replays nothing. Live messages wait until the session knows its guilds and the gaps are queued. */
    catchUp(guildsKnown: Promise<unknown>) {
      const connectedAt = Date.now();
      gapsQueued = Promise.all([gapsQueued, guildsKnown])
        .then(() => queueGaps(connectedAt))
        .catch(report);
    },
    drain: () => gapsQueued.then(() => Promise.all(lanes.values())),
  };
}
