// The private replies that a person can still act on. Telegram sends back nothing but the id of such a message.
import { createHash } from 'node:crypto';
import type { Message } from 'grammy/types';
import type { Host } from '../../src/channel/host.ts';
import type { Place } from '../../src/channel/message.ts';
import { randomToken } from '../../src/support/token.ts';
import type { OpenForm } from './forms.ts';

const KEPT_PER_PERSON_AND_CHAT = 20;

export type Prompt = {
  key: string;
  /** The id of its message, or what stands in for that while it is being sent. */
  message: string;
  /** Where the person acted, which may not be where the prompt could be shown. */
  place: Place;
  form?: OpenForm;
  /** The message that answered the form, so that a second delivery of it starts no turn. */
  answeredBy?: string;
};

type ShownAt = Pick<Place, 'replyTo'>;

const EPHEMERAL = 'ephemeral-';
const idOf = ({ message_id: id, ephemeral_message_id: ephemeralId }: Message) =>
  ephemeralId === undefined ? String(id) : EPHEMERAL + ephemeralId;

/** Of its letters only, since Telegram trims a text and drops its markup. */
const standInFor = (text: string, isEphemeral: boolean) =>
  (isEphemeral ? EPHEMERAL : '') + createHash('sha256').update(text.replace(/\P{L}/gu, '')).digest('base64url');

const keyOf = ({ replyTo }: ShownAt) => `prompts:${replyTo.chat}:${replyTo.person}`;
const newestFirst = async (host: Host, at: ShownAt) => ((await host.notes.get(keyOf(at))) ?? []) as Prompt[];

async function change(host: Host, at: ShownAt, edit: (prompts: Prompt[]) => Prompt[]) {
  await host.notes.set(keyOf(at), edit(await newestFirst(host, at)).slice(0, KEPT_PER_PERSON_AND_CHAT));
}

const amend = (host: Host, at: ShownAt, key: string, news: Partial<Prompt>) =>
  change(host, at, (prompts) => prompts.map((prompt) => (prompt.key === key ? { ...prompt, ...news } : prompt)));

type Unsent = Pick<Prompt, 'place' | 'form'> & { text: string; isEphemeral: boolean };

/** An answer can arrive before the response to `send` does, so until then the prompt is known by its text. */
export async function sendPrompt(
  host: Host,
  at: ShownAt,
  { text, isEphemeral, ...prompt }: Unsent,
  send: () => Promise<Message | undefined>,
): Promise<Message | undefined> {
  const key = randomToken();
  await change(host, at, (prompts) => [{ ...prompt, key, message: standInFor(text, isEphemeral) }, ...prompts]);
  const sent = await send();
  if (sent) await amend(host, at, key, { message: idOf(sent) });
  else await change(host, at, (prompts) => prompts.filter((other) => other.key !== key));
  return sent;
}

export const markAnswered = (host: Host, at: ShownAt, { key }: Prompt, answeredBy: string) =>
  amend(host, at, key, { answeredBy });

/** A reply to an ephemeral message may not say which one it answers. It is then taken to be the latest. */
export async function findPrompt(host: Host, at: ShownAt, shown: Message | undefined): Promise<Prompt | undefined> {
  const prompts = await newestFirst(host, at);
  if (!shown) return prompts.find(({ message }) => message.startsWith(EPHEMERAL));
  const known = (id: string) => prompts.find(({ message }) => message === id);
  return known(idOf(shown)) ?? known(standInFor(shown.text ?? '', shown.ephemeral_message_id !== undefined));
}
