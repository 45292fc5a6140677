import { type APIInteraction, ApplicationCommandType, InteractionType, type REST } from 'discord.js';
import { LRUCache } from 'lru-cache';
import type { Form, Option, Reply } from '../../src/channel/content.ts';
import type { Host, Interaction } from '../../src/channel/host.ts';
import type { Log } from '../../src/support/log.ts';
import { randomToken } from '../../src/support/token.ts';
import { readCommand } from './commands.ts';
import { readModal } from './modal.ts';
import { isOpenChannel, placeIn, replyChains, toId, toPerson, toRoom } from './place.ts';
import { respond, respondWithOptions } from './respond.ts';

const LATE_FORM = 'discord-form:';
const LATE_FORM_TTL_MS = 15 * 60_000;
const FORM_EXPIRED: Reply = { markdown: 'That form has expired. Please start again.' };
const FAILED: Reply = { markdown: 'I could not reach my database. Please try again in a moment.' };

/** Clicks, forms, commands and their suggestions. */
export function createInteractions(rest: REST, host: Host, log: Log) {
  const chains = replyChains(host.notes);
  const lateForms = new LRUCache<string, Form>({ max: 1000, ttl: LATE_FORM_TTL_MS });
  const inFlight = new Set<Promise<unknown>>();

  const report = (error: unknown) => void log.warn({ error }, 'Could not answer a Discord interaction');

  /** Only a first response can open a modal, so a form that came too late for it waits behind a button. */
  function behindButton(form: Form): Reply {
    const action = LATE_FORM + randomToken();
    lateForms.set(action, form);
    const buttons = [{ label: 'Open the form', style: 'primary' as const, action }];
    return { card: { summary: form.title, sections: [{ title: form.title, buttons }] } };
  }

  async function whoAndWhere({
    member,
    user = member?.user,
    channel,
    guild_id,
    message,
  }: APIInteraction): Promise<Interaction> {
    if (!user || !channel) throw new Error('Discord sent an interaction with no user or no channel');
    const person = toPerson(user, member?.nick);
    const room = toRoom(channel, guild_id);
    const chain = message && isOpenChannel(room) ? await chains.rootOf(message) : undefined;
    return { person, place: placeIn(room, { person: person.id, message: chain }, chain) };
  }

  async function replyTo(interaction: APIInteraction): Promise<Reply> {
    const origin = await whoAndWhere(interaction);
    const { type, data } = interaction;
    if (type === InteractionType.ModalSubmit)
      return host.submit({ ...origin, action: data.custom_id, values: readModal(data) });
    if (type === InteractionType.MessageComponent) {
      if (!data.custom_id.startsWith(LATE_FORM)) return host.click({ ...origin, action: data.custom_id });
      const form = lateForms.get(data.custom_id);
      return form ? { form } : FORM_EXPIRED;
    }
    if (type !== InteractionType.ApplicationCommand || data.type !== ApplicationCommandType.ChatInput) return {};
    const { text, args, attachment } = readCommand(data, host.commands());
    return host.command({ ...origin, id: toId(interaction.id), text, args, attachment });
  }

  async function suggestionsFor(
    interaction: APIInteraction,
    data: Parameters<typeof readCommand>[0],
  ): Promise<Option[]> {
    const { text: command, focused } = readCommand(data, host.commands());
    return focused ? host.suggest({ ...(await whoAndWhere(interaction)), command, ...focused }) : [];
  }

  function handle(interaction: APIInteraction): Promise<void> {
    if (interaction.type === InteractionType.ApplicationCommandAutocomplete) {
      const options = suggestionsFor(interaction, interaction.data as Parameters<typeof readCommand>[0]);
      return respondWithOptions(
        rest,
        interaction,
        options.catch((error: unknown) => report(error) ?? []),
      );
    }
    return respond(
      rest,
      interaction,
      replyTo(interaction).catch((error: unknown) => report(error) ?? FAILED),
      behindButton,
    );
  }

  return {
    receive(interaction: APIInteraction) {
      const handling: Promise<unknown> = handle(interaction)
        .catch(report)
        .then(() => inFlight.delete(handling));
      inFlight.add(handling);
    },
    drain: () => Promise.all(inFlight),
  };
}
