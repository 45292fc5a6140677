import { type Database, statement } from '../store/database.ts';
import type { Signals } from '../store/signals.ts';
import type { Address } from './message.ts';
import type { RateLimited } from './send-error.ts';

/** The waits that platforms have asked for, shared by every worker. */
export interface Pauses {
  /** When the chat may next be sent to. A time in the past means now. */
  until(to: Address, purpose: 'message' | 'progress'): number;
  obey(to: Address, limit: RateLimited): Promise<void>;
}

const READ = statement<{ scope: string; until: Date }>('read-pauses', 'SELECT * FROM "Pause" WHERE until > now()');
const EXTEND = statement(
  'extend-pause',
  `INSERT INTO "Pause" VALUES ($1, $2)
   ON CONFLICT (scope) DO UPDATE SET until = greatest("Pause".until, excluded.until)`,
);

const keyOf = ({ platform, chat }: Address, scope: RateLimited['scope']) =>
  scope === 'chat' ? `${platform} chat ${chat}` : `${platform} ${scope}`;

export async function openPauses(database: Database, signals: Signals): Promise<Pauses> {
  const ends = new Map<string, number>();
  const endOf = (to: Address, scope: RateLimited['scope']) => ends.get(keyOf(to, scope)) ?? 0;
  const extend = (key: string, end: number) => ends.set(key, Math.max(end, ends.get(key) ?? 0));

  async function reload() {
    for (const { scope, until } of await database.run(READ)) extend(scope, until.getTime());
    for (const [key, end] of ends) if (end < Date.now()) ends.delete(key);
  }

  await reload();
  // A worker that misses a pause learns it from the platform.
  signals.on('pauses', () => void reload().catch(() => {}));

  return {
    until: (to, purpose) =>
      Math.max(endOf(to, 'platform'), endOf(to, 'chat'), purpose === 'progress' ? endOf(to, 'progress') : 0),
    async obey(to, { scope, retryAfterMs }) {
      const end = Date.now() + retryAfterMs;
      extend(keyOf(to, scope), end);
      await database.run(EXTEND, keyOf(to, scope), new Date(end));
      await signals.send('pauses');
    },
  };
}
