import { setTimeout as sleep } from 'node:timers/promises';
import {
  type APIInteraction,
  InteractionResponseType as Callback,
  InteractionType,
  MessageFlags,
  type RawFile,
  type REST,
  Routes,
} from 'discord.js';
import type { Form, Option, Reply } from '../../src/channel/content.ts';
import { cut } from '../../src/support/text.ts';
import { renderCard } from './card.ts';
import { MAX_CHOICES } from './commands.ts';
import { toDiscordParts } from './markdown.ts';
import { renderModal } from './modal.ts';
import { type Payload, toRequest } from './payload.ts';

/** Discord waits three seconds for the first response. The other half is left for the way there and back. */
const PATIENCE_MS = 1500;
const MAX_CHOICE_CHARS = 100;
const DONE: Payload = { content: 'Done.' };

const inTime = <Value>(value: Promise<Value>) => Promise.race([value, sleep(PATIENCE_MS, undefined, { ref: false })]);

async function callBack(rest: REST, { id, token }: APIInteraction, type: Callback, data?: object, files?: RawFile[]) {
  await rest.post(Routes.interactionCallback(id, token), { body: { type, data }, files, auth: false });
}

/** Gives the reply as the first response if it is ready in time. Otherwise it defers, and follows up. */
export async function respond(
  rest: REST,
  interaction: APIInteraction,
  reply: Promise<Reply>,
  behindButton: (form: Form) => Reply,
): Promise<void> {
  const { application_id: application, token } = interaction;
  const early = await inTime(reply);
  if (early?.form) return callBack(rest, interaction, Callback.Modal, renderModal(early.form));

  // A click can be acknowledged silently, while a command must show something.
  const mustShow = interaction.type === InteractionType.ApplicationCommand || !interaction.message;
  let payloads = early ? toPayloads(early) : [];
  const first = early && (payloads.shift() ?? (mustShow ? DONE : undefined));
  if (first) {
    const { body, files } = toRequest(first, MessageFlags.Ephemeral);
    await callBack(rest, interaction, Callback.ChannelMessageWithSource, body, files);
  } else if (mustShow) {
    await callBack(rest, interaction, Callback.DeferredChannelMessageWithSource, { flags: MessageFlags.Ephemeral });
  } else {
    await callBack(rest, interaction, Callback.DeferredMessageUpdate);
  }

  if (!early) {
    const late = await reply;
    payloads = toPayloads(late.form ? behindButton(late.form) : late);
    if (mustShow) {
      await rest.patch(Routes.webhookMessage(application, token), {
        ...toRequest(payloads.shift() ?? DONE),
        auth: false,
      });
    }
  }
  for (const payload of payloads) {
    await rest.post(Routes.webhook(application, token), { ...toRequest(payload, MessageFlags.Ephemeral), auth: false });
  }
}

const toPayloads = ({ markdown, card, file }: Reply): Payload[] => [
  ...(markdown?.trim() ? toDiscordParts(markdown).map((content) => ({ content })) : []),
  ...(card ? [renderCard(card)] : []),
  ...(file ? [{ files: [file] }] : []),
];

/** Suggestions cannot be deferred, so late ones are none. */
export async function respondWithOptions(rest: REST, interaction: APIInteraction, options: Promise<Option[]>) {
  const choices = ((await inTime(options)) ?? [])
    .filter(({ value }) => value.length <= MAX_CHOICE_CHARS)
    .slice(0, MAX_CHOICES)
    .map(({ value, label }) => ({ value, name: cut(label, MAX_CHOICE_CHARS) }));
  await callBack(rest, interaction, Callback.ApplicationCommandAutocompleteResult, { choices });
}
