import { vi } from 'vitest';
import { writeMessage } from './routes.ts';
import { checkChoices, checkModal, demand } from './rules.ts';
import { BOT, flatten, onScreen, Refusal } from './world.ts';

const TYPE = { command: 2, click: 3, autocomplete: 4, submit: 5 };
const CALLBACK = { message: 4, deferredMessage: 5, deferredUpdate: 6, choices: 8, modal: 9 };
const EPHEMERAL = 1 << 6;
const DEADLINE_MS = 3000;
/** Nothing marks the last follow-up, so a reply counts as whole after this much silence. */
const QUIET_MS = 60;
/** After this long, a click that was deferred for being slow counts as having no reply. */
const FOLLOW_UP_WAIT_MS = 10_000;

export const until = (check) => vi.waitUntil(check, { timeout: 30_000, interval: 10 });

export function interactionRoutes(world) {
  function write(interaction, request, isPrivate = request.body.flags & EPHEMERAL) {
    if (!isPrivate) world.violations.push('A reply to an interaction was public');
    const message = world.newMessage(interaction.channel, BOT, writeMessage(world, request));
    interaction.messages.push(message);
    interaction.changedAt = Date.now();
    return message;
  }
  function answered({ params }) {
    const interaction = world.interactions.get(params.webhook_token);
    if (!interaction?.callback) throw new Refusal(404, 10015, 'Unknown Webhook');
    return interaction;
  }

  return {
    'POST /interactions/{interaction_id}/{interaction_token}/callback': ({ params, body, files }) => {
      const interaction = world.interactions.get(params.interaction_token);
      if (interaction?.callback) throw new Refusal(400, 40060, 'Interaction has already been acknowledged');
      if (!(Date.now() - interaction?.sentAt < DEADLINE_MS)) throw new Refusal(404, 10062, 'Unknown interaction');
      demand((body.type === CALLBACK.choices) === (interaction.type === TYPE.autocomplete), 'wrong type of response');
      demand(body.type !== CALLBACK.deferredUpdate || interaction.message, 'there is no message to update');
      demand(body.type !== CALLBACK.modal || interaction.type !== TYPE.submit, 'a modal cannot answer a modal');
      if (body.type === CALLBACK.modal) checkModal(body.data);
      if (body.type === CALLBACK.choices) checkChoices(body.data.choices);
      if (body.type === CALLBACK.message) write(interaction, { body: body.data, files });
      Object.assign(interaction, { callback: body, changedAt: Date.now() });
    },
    'PATCH /webhooks/{webhook_id}/{webhook_token}/messages/@original': (request) => {
      const interaction = answered(request);
      demand(interaction.callback.type === CALLBACK.deferredMessage, 'this would overwrite the card');
      return write(interaction, request, interaction.callback.data.flags & EPHEMERAL);
    },
    'POST /webhooks/{webhook_id}/{webhook_token}': (request) => write(answered(request), request),
  };
}

/** What people do with buttons, modals and the command picker. */
export function createActions(world, gateway) {
  async function interact(channel, who, type, data, message) {
    await until(gateway.isConnected);
    const [id, { guild_id }] = [world.nextId(), channel.data];
    const interaction = { type, channel, who, message, messages: [], sentAt: Date.now() };
    world.interactions.set(`token-${id}`, interaction);
    world.events.emit('dispatch', 'INTERACTION_CREATE', {
      ...{ id, type, data, guild_id, token: `token-${id}`, application_id: BOT.id, version: 1, locale: 'en-US' },
      ...{ app_permissions: '0', entitlements: [], authorizing_integration_owners: {} },
      ...(guild_id ? { member: { ...world.memberIn(guild_id, who), permissions: '0' } } : { user: who }),
      channel: channel.data,
      channel_id: channel.data.id,
      message: message && world.asRead(message),
    });
    await until(() => isOver(interaction));
    return interaction;
  }

  function isOver({ callback, messages, sentAt, changedAt }) {
    // The person is told that the interaction failed.
    if (!callback) return Date.now() - sentAt > DEADLINE_MS;
    if (messages.length > 0) return Date.now() - changedAt > QUIET_MS;
    if (callback.type === CALLBACK.deferredUpdate)
      return changedAt - sentAt < 1000 || Date.now() - changedAt > FOLLOW_UP_WAIT_MS;
    return callback.type !== CALLBACK.deferredMessage;
  }

  /** Its text, buttons and files keep up with later follow-ups. */
  function privateReply({ channel, who, message, messages, callback }) {
    const shown = () => messages.map((reply) => onScreen(world, reply));
    return {
      get text() {
        return shown()
          .map(({ text }) => text)
          .filter(Boolean)
          .join('\n');
      },
      get buttons() {
        return shown().flatMap(({ buttons }) => buttons);
      },
      get files() {
        return shown().flatMap(({ files }) => files);
      },
      click: async (label) => press(who, await until(() => buttonsIn(messages, label)[0])),
      form: callback?.type === CALLBACK.modal ? formOf(channel, who, callback.data, message) : undefined,
    };
  }

  function formOf(channel, who, { custom_id, title, components }, message) {
    const labels = components.filter(({ type }) => type === 18);
    async function submit(values) {
      const filled = labels.map(({ label, component }) => ({
        type: 18,
        component: fill(component, label, values[label]),
      }));
      return privateReply(await interact(channel, who, TYPE.submit, { custom_id, components: filled }, message));
    }
    return { title, fields: labels.map(({ label }) => label), submit };
  }

  async function press(who, { message, custom_id }) {
    const channel = world.channels.get(message.channel_id);
    return privateReply(await interact(channel, who, TYPE.click, { custom_id, component_type: 2 }, message));
  }

  async function invoke(channel, who, type, text, file) {
    const { options, leaf } = pick(await until(() => world.commands[0]), text);
    const [attachment] = world.storeFiles(file && [file]).map(world.signed);
    if (attachment) leaf.push({ type: 11, name: 'attachment', value: attachment.id });
    if (type === TYPE.autocomplete) leaf.at(-1).focused = true;
    const resolved = attachment && { attachments: { [attachment.id]: attachment } };
    return interact(channel, who, type, { id: BOT.id, name: 'errand', type: 1, options, resolved });
  }

  return {
    press,
    command: async (channel, who, text, file) => privateReply(await invoke(channel, who, TYPE.command, text, file)),
    suggest: async (channel, who, text) => (await invoke(channel, who, TYPE.autocomplete, text)).callback.data.choices,
  };
}

export const buttonsIn = (messages, label) =>
  messages.flatMap((message) =>
    flatten(message.components)
      .filter((part) => part.type === 2 && part.label === label)
      .map(({ custom_id }) => ({ message, custom_id })),
  );

function fill({ type, custom_id, required, options, value: initial = '' }, label, given) {
  const chosen = (option) =>
    given ? [given].flat().some((it) => it === option.value || it === option.label) : option.default;
  const input = options ? { values: options.filter(chosen).map(({ value }) => value) } : { value: given ?? initial };
  if (required && (input.values ?? input.value).length === 0) throw new Error(`${label} is required`);
  return { type, custom_id, ...input };
}

/** Fills in the picker from `server add orders url=…`: values go by name or in order, and the last takes the rest. */
function pick(command, text) {
  const words = text.match(/(?:"[^"]*"|\S)+/g) ?? ['help'];
  // The picker finds a command by any part of its name.
  const overflow = command.options.find(({ name }) => name === 'more');
  if (overflow?.options.some(({ name }) => name === words[0])) words.unshift('more');
  const options = [];
  let [definition, leaf] = [command, options];
  while (definition.options?.[0]?.type <= 2) {
    const word = words.shift();
    definition = definition.options.find(({ name }) => name === word);
    if (!definition) throw new Error(`Discord's picker offers no /errand ${text}`);
    leaf.push({ type: definition.type, name: word, options: [] });
    leaf = leaf[0].options;
  }
  const strings = (definition.options ?? []).filter(({ type }) => type === 3).map(({ name }) => name);
  const values = new Map();
  for (const word of words) {
    const [, key, value] = /^([\w-]+)=(.*)$/s.exec(word) ?? [];
    const named = strings.find((name) => name.replaceAll('-', '') === key?.replaceAll('-', '').toLowerCase());
    const name = named ?? strings.find((candidate) => !values.has(candidate)) ?? strings.at(-1);
    if (!name) throw new Error(`Discord's picker has no place for ${word}`);
    values.set(name, [...(values.get(name) ?? []), named ? value : word]);
  }
  for (const [name, parts] of values) leaf.push({ type: 3, name, value: parts.join(' ').replace(/^"([^"]*)"$/, '$1') });
  return { options, leaf };
}
