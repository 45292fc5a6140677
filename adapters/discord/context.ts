import { type APIMessage, MessageType, Routes } from 'discord.js';
import type { Attachment, Message } from '../../src/channel/message.ts';
import { ignoreRefusal } from '../../src/channel/send-error.ts';
import { UserError } from '../../src/support/errors.ts';
import type { Api } from './api.ts';
import { compareSnowflakes, toSnowflake } from './place.ts';
import { filesOf, toQuote } from './reading.ts';

const MAX_THREAD_MESSAGES = 100;
const DOWNLOAD_TIMEOUT_MS = 60_000;

/** The rest are Discord's own notices, such as a pin or a renamed thread. */
const WRITTEN = [MessageType.Default, MessageType.Reply, MessageType.ChatInputCommand, MessageType.ContextMenuCommand];

export async function readThread(api: Api, botId: string, { id, place }: Pick<Message, 'id' | 'place'>) {
  const thread = place.replyTo.chat;
  const query = new URLSearchParams({ before: toSnowflake(id), limit: String(MAX_THREAD_MESSAGES) });
  const [latest, starter] = await Promise.all([
    api.get<APIMessage[]>(Routes.channelMessages(thread), { query }),
    // The message that a thread was started from shares its id, but stays in the parent channel.
    api.get<APIMessage>(Routes.channelMessage(toSnowflake(place.channel), thread)).catch(ignoreRefusal),
  ]);
  const written = [...(starter ? [starter] : []), ...latest]
    .filter(({ type }) => WRITTEN.includes(type))
    .sort((a, b) => compareSnowflakes(a.id, b.id));
  // Without the Message Content intent, most messages come blank.
  const quotes = written.map((post) => toQuote(post, botId)).filter((quote) => quote.text || quote.attachments?.length);
  return {
    quotes,
    complete: latest.length > 0 && latest.length < MAX_THREAD_MESSAGES && quotes.length === written.length,
  };
}

export async function download(api: Api, get: typeof fetch, { name, bytes = 0, ref }: Attachment, maxBytes: number) {
  if (bytes > maxBytes)
    throw new UserError(`${name} is larger than the ${Math.round(maxBytes / 2 ** 20)} MB that I can read.`);
  // A command's file belongs to no message, and is read at once through its URL.
  const url = URL.canParse(ref) ? ref : await freshUrl(api, ref);
  const response = url ? await get(url, { signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) }) : undefined;
  if (!response?.ok) throw new UserError(`Discord no longer has ${name}. Please attach it again.`);
  return new Uint8Array(await response.arrayBuffer());
}

async function freshUrl(api: Api, ref: string): Promise<string | undefined> {
  const [channel = '', id = '', file] = ref.split('/');
  const message = await api.get<APIMessage>(Routes.channelMessage(channel, id)).catch(ignoreRefusal);
  return message && filesOf(message).find((candidate) => candidate.id === file)?.url;
}
