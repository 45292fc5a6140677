// The private replies that a person can still act on. Telegram sends back nothing but the id of such a message.
import type { Message } from 'grammy/types';
import type { Host } from '../../src/channel/host.ts';
import type { Place } from '../../src/channel/message.ts';
import type { OpenForm } from './forms.ts';

const KEPT_PER_PERSON_AND_CHAT = 20;

export type Prompt = {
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

const keyOf = ({ replyTo }: ShownAt) => `prompts:${replyTo.chat}:${replyTo.person}`;
const newestFirst = async (host: Host, at: ShownAt) => ((await host.notes.get(keyOf(at))) ?? []) as Prompt[];

async function save(host: Host, at: ShownAt, prompt: Prompt) {
  const others = (await newestFirst(host, at)).filter(({ message }) => message !== prompt.message);
  await host.notes.set(keyOf(at), [prompt, ...others].slice(0, KEPT_PER_PERSON_AND_CHAT));
}

export const rememberPrompt = (host: Host, at: ShownAt, sent: Message, prompt: Omit<Prompt, 'message'>) =>
  save(host, at, { ...prompt, message: idOf(sent) });

export const markAnswered = (host: Host, at: ShownAt, prompt: Prompt, answeredBy: string) =>
  save(host, at, { ...prompt, answeredBy });

/** A reply to an ephemeral message may not say which one it answers. It is then taken to be the latest. */
export async function findPrompt(host: Host, at: ShownAt, shown: Message | undefined): Promise<Prompt | undefined> {
  const prompts = await newestFirst(host, at);
  return prompts.find(({ message }) => (shown ? message === idOf(shown) : message.startsWith(EPHEMERAL)));
}
