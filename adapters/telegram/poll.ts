// Long polling. grammY's own loop handles one update at a time and confirms unfinished ones when it stops.
import type { Update } from 'grammy/types';
import type { Host } from '../../src/channel/host.ts';
import { keepTrying } from '../../src/channel/keep-trying.ts';
import { pause } from '../../src/support/time.ts';
import { type Client, isRefusal } from './client.ts';
import { ALLOWED_UPDATES, type UpdateReader } from './handle.ts';
import { openUnfinished } from './unfinished.ts';

const POLL_SECONDS = 50;
/** How long a command may hold up the next update of its own chat, which may count on it, and a shutdown. */
const HEAD_START_MS = 500;

const CONFLICT = 'Another program receives the updates of this Telegram bot. Stop it, or give Errand a bot of its own';

export async function startPolling(client: Client, read: UpdateReader, host: Host) {
  const closing = new AbortController();
  const polling = keepTrying(client.log, closing.signal, () =>
    host.exclusively(`poll:${client.me.id}`, closing.signal, (signal) => poll(client, read, host, signal)),
  );
  return {
    async close() {
      closing.abort();
      await polling;
    },
  };
}

async function poll(client: Client, read: UpdateReader, host: Host, signal: AbortSignal): Promise<void> {
  const { api, slowApi, log } = client;
  const unfinished = await openUnfinished(client, host, signal);
  const pollSignal = signal as Parameters<typeof slowApi.getUpdates>[1];

  async function storeInOrder(updates: Update[]) {
    let earlier: { done: Promise<unknown> } | undefined;
    for (const update of updates) {
      if (earlier) await Promise.race([earlier.done, pause(HEAD_START_MS)]);
      earlier = await keepTrying(log, signal, async () => {
        const slowWork = await read(update, host);
        return slowWork && unfinished.start(update, slowWork);
      });
    }
  }
  const store = (updates: Update[]) => Promise.all(byChat(updates).map(storeInOrder));

  const fetchUpdates = (offset: number | undefined) =>
    slowApi
      .getUpdates({ offset, timeout: POLL_SECONDS, allowed_updates: ALLOWED_UPDATES }, pollSignal)
      .catch((error) => {
        if (isRefusal(error, /Conflict/)) log.error(CONFLICT);
        throw error;
      });

  await store(unfinished.leftOver);
  await keepTrying(log, signal, () => api.deleteWebhook({}, pollSignal));

  // Asking with an offset confirms all that came before it. Ids start anew after a quiet week, so it is used only once.
  let offset: number | undefined;
  while (!signal.aborted) {
    const updates = await keepTrying(log, signal, () => fetchUpdates(offset));
    if (!updates) break;
    await store(updates);
    const last = updates.at(-1);
    offset = last && last.update_id + 1;
  }
  await Promise.race([unfinished.settled(), pause(HEAD_START_MS)]);
}

function byChat(updates: Update[]): Update[][] {
  // A group's move must come after what was said in it, and before what is said in the supergroup.
  const movedTo = new Map<number | undefined, number>();
  for (const { message } of updates) {
    if (message?.migrate_to_chat_id) movedTo.set(message.chat.id, message.migrate_to_chat_id);
    if (message?.migrate_from_chat_id) movedTo.set(message.migrate_from_chat_id, message.chat.id);
  }
  const chats = new Map<number | undefined, Update[]>();
  for (const update of updates) {
    const id = (update.message ?? update.callback_query?.message ?? update.stopped_message_generation)?.chat.id;
    const chat = movedTo.get(id) ?? id;
    chats.set(chat, [...(chats.get(chat) ?? []), update]);
  }
  return [...chats.values()];
}
