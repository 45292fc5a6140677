import { randomInt } from 'node:crypto';
import { EventEmitter } from 'node:events';
import pg from 'pg';
import type { Log } from '../support/log.ts';
import { pause } from '../support/time.ts';
import type { Signals } from './signals.ts';

/** The first keys of Errand's advisory locks. */
export const LOCKS = { presence: 0x45520001, role: 0x45520002, exclusive: 0x45520003 };

const HEARTBEAT_MS = 1000;
/** Postgres ends a session that is silent for this long, which frees a frozen process's leases. */
const SILENCE_LIMIT_MS = 8000;
const RETRY_MS = 250;

/** SQL that sends a signal when its statement commits, so that a crash cannot come between a change and the news of it. */
export const signalWith = (topic: string, payload: string) =>
  `pg_notify('errand', json_build_array('${topic}', ${payload})::text)`;

/** One connection's lifetime. Others see it as an advisory lock on `id`, which Postgres drops when it ends. */
export interface Presence {
  id: number;
  /** False as soon as Postgres may have ended it, even if this process has not heard yet. */
  isAlive(): boolean;
}

/** This process's standing connection: its proof of life, its signals and its locks. It reconnects by itself. */
export interface Session extends Signals {
  presence(): Presence;
  /** Lets every process see that this one plays `role`. */
  announce(role: string): Promise<void>;
  /** Takes the lock if nobody has it, in this process or another. `lost` aborts when the connection that holds it ends. */
  tryLock(name: string): Promise<{ lost: AbortSignal; unlock(): Promise<void> } | undefined>;
  close(): Promise<void>;
}

export async function openSession(url: string, log: Log): Promise<Session> {
  const topics = new EventEmitter().setMaxListeners(0);
  const roles = new Set<string>();
  /** PostgreSQL gives a session its own lock as often as it asks. */
  const locked = new Set<string>();
  const closing = new AbortController();
  const holdRole = (client: pg.Client, role: string) =>
    client.query('SELECT pg_advisory_lock_shared($1, hashtext($2))', [LOCKS.role, role]);

  async function connect() {
    const client = new pg.Client({
      connectionString: url,
      connectionTimeoutMillis: SILENCE_LIMIT_MS,
      query_timeout: SILENCE_LIMIT_MS,
    });
    const ended = new AbortController();
    client.on('error', () => ended.abort()).on('end', () => ended.abort());
    client.on('notification', ({ payload = '[]' }) => topics.emit(...(JSON.parse(payload) as [string, string])));
    const link = { client, ended, id: randomInt(1, 2 ** 31), beatAt: performance.now() };
    try {
      await client.connect();
      await client.query(`SET idle_session_timeout = ${SILENCE_LIMIT_MS}; LISTEN errand`);
      await client.query('SELECT pg_advisory_lock($1, $2)', [LOCKS.presence, link.id]);
      for (const role of roles) await holdRole(client, role);
      return link;
    } catch (error) {
      await client.end();
      throw error;
    }
  }

  let link = await connect();

  async function beat() {
    const sentAt = performance.now();
    await link.client.query('SELECT');
    link.beatAt = sentAt;
  }

  async function reconnect(error: unknown) {
    log.warn({ error }, 'Lost the database; reconnecting');
    link.ended.abort();
    await link.client.end();
    while (await pause(RETRY_MS, closing.signal)) {
      const fresh = await connect().catch(() => undefined);
      if (!fresh) continue;
      link = fresh;
      for (const topic of topics.eventNames()) topics.emit(topic);
      return;
    }
  }

  const keptAlive = (async () => {
    while (await pause(HEARTBEAT_MS, closing.signal)) await beat().catch(reconnect);
  })();

  return {
    presence() {
      const current = link;
      const isAlive = () => !current.ended.signal.aborted && performance.now() - current.beatAt < SILENCE_LIMIT_MS;
      return { id: current.id, isAlive };
    },
    async announce(role) {
      roles.add(role);
      await holdRole(link.client, role);
    },
    async tryLock(name) {
      const { client, ended } = link;
      const key = [LOCKS.exclusive, name];
      const { rows } = await client.query('SELECT pg_try_advisory_lock($1, hashtext($2)) AS won', key);
      if (!rows[0].won) return undefined;
      const giveBack = async () => {
        if (!ended.signal.aborted) await client.query('SELECT pg_advisory_unlock($1, hashtext($2))', key);
      };
      if (locked.has(name)) return void (await giveBack());
      locked.add(name);
      return { lost: ended.signal, unlock: () => giveBack().finally(() => locked.delete(name)) };
    },
    async send(topic, payload = '') {
      await link.client.query(`SELECT pg_notify('errand', $1)`, [JSON.stringify([topic, payload])]);
    },
    on: (topic, listener) => void topics.on(topic, listener),
    async close() {
      closing.abort();
      await keptAlive;
      await link.client.end();
    },
  };
}
