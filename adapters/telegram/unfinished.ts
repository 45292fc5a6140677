// A poll confirms all earlier updates at once, so waiting for a slow command would hold up every chat.
// Such an update is kept in a note while it runs instead, and the next poller takes up what a crash left there.
import type { Update } from 'grammy/types';
import type { Host } from '../../src/channel/host.ts';
import { keepTrying } from '../../src/channel/keep-trying.ts';
import type { Client } from './client.ts';
import type { SlowWork } from './handle.ts';

/** Having a lifetime keeps the note out of a restore, which would repeat commands that ended after the backup. */
const LIFETIME_MS = 7 * 24 * 60 * 60_000;

/** Only the process that polls may open this. */
export async function openUnfinished({ me, log }: Client, host: Host, signal: AbortSignal) {
  const key = `unfinished:${me.id}`;
  const leftOver: Update[] = JSON.parse(String((await host.notes.get(key)) ?? '[]'));
  const noted = new Map(leftOver.map((update) => [update.update_id, update]));
  const running = new Map<number, Promise<unknown>>();
  let saving = Promise.resolve();

  /** One write at a time, so that an older list never overwrites a newer one. */
  function save(): Promise<void> {
    const write = () =>
      host.notes.set(key, noted.size > 0 ? JSON.stringify([...noted.values()]) : undefined, LIFETIME_MS);
    saving = saving.then(write, write);
    return saving;
  }

  async function finish(id: number, work: SlowWork) {
    await keepTrying(log, signal, async () => {
      await work();
      noted.delete(id);
    });
    running.delete(id);
    await keepTrying(log, signal, save);
  }

  return {
    leftOver,
    /** Resolves once the update is safe to confirm. */
    async start(update: Update, work: SlowWork): Promise<{ done: Promise<unknown> }> {
      const id = update.update_id;
      noted.set(id, update);
      await save();
      const done = running.get(id) ?? finish(id, work);
      running.set(id, done);
      return { done };
    },
    settled: () => Promise.all(running.values()),
  };
}
