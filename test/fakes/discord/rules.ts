// The limits that Discord documents. A body that breaks one is refused.
import { flatten, Refusal } from './world.ts';

const SUPPRESS_EMBEDS = 1 << 2;
const COMPONENTS_V2 = 1 << 15;
const MAX_FILE_BYTES = 10 * 2 ** 20;

export function demand(condition, rule) {
  if (!condition) throw new Refusal(400, 50035, `Invalid Form Body: ${rule}`);
}

const within = (value, min, max, name) =>
  demand((value?.length ?? 0) >= min && (value?.length ?? 0) <= max, `${name} must have a length of ${min} to ${max}`);
const unique = (values, name) => demand(new Set(values).size === values.length, `${name} must be unique`);

export function checkMessage(world, { content, components = [], flags = 0, allowed_mentions, nonce }, files) {
  if (files.some(({ data }) => data.length > MAX_FILE_BYTES)) throw new Refusal(413, 40005, 'Request entity too large');
  demand(content?.trim() || components.length > 0 || files.length > 0, 'a message cannot be empty');
  within(content, 0, 2000, 'content');
  within(nonce, 0, 25, 'nonce');

  const parts = flatten(components);
  const text = parts.map((part) => part.content ?? '').join('');
  demand(flags & COMPONENTS_V2 ? !content : parts.every(({ type }) => type <= 8), 'the flag must match the layout');
  within(parts, 0, 40, 'components');
  within(text, 0, 4000, 'the text of all components');
  unique(
    parts.flatMap((part) => part.custom_id ?? []),
    'custom_id',
  );
  for (const part of parts) {
    if (part.type === 1) within(part.components, 1, 5, 'a row');
    if (part.type === 17) within(part.components, 1, 40, 'a container');
    if (part.type === 10) within(part.content, 1, 4000, 'a text display');
    if (part.type === 13)
      demand(
        files.some(({ name }) => part.file.url === `attachment://${name}`),
        'no such file',
      );
    if (part.type !== 2) continue;
    within(part.label, 1, 80, 'a label');
    if (part.style === 5) within(part.url, 1, 512, 'a URL');
    else within(part.custom_id, 1, 100, 'custom_id');
  }

  if (allowed_mentions?.parse?.length !== 0) world.violations.push('A message was free to ping');
  if (!(flags & SUPPRESS_EMBEDS) && /https?:\/\//.test(content ?? '')) world.violations.push('A link had a preview');
}

export function checkModal({ custom_id, title, components }) {
  within(custom_id, 1, 100, 'custom_id');
  within(title, 1, 45, 'title');
  within(components, 1, 5, 'components');
  for (const { type, label, description, component } of components.filter(({ type }) => type !== 10)) {
    demand(type === 18, 'an input needs a label');
    within(label, 1, 45, 'a label');
    within(description, 0, 100, 'a description');
    within(component.custom_id, 1, 100, 'custom_id');
    if (component.type !== 3) continue;
    within(component.options, 1, 25, 'options');
    demand(component.min_values > 0 || !component.required, 'a required select needs min_values');
    for (const option of component.options) for (const key of ['label', 'value']) within(option[key], 1, 100, key);
  }
}

export function checkChoices(choices = []) {
  within(choices, 0, 25, 'choices');
  for (const choice of choices) for (const key of ['name', 'value']) within(choice[key], 1, 100, key);
}

/** Returns the characters that count towards the limit of a whole command. */
export function checkCommand({ name, description, options = [], choices = [], autocomplete }) {
  demand(/^[-_a-z0-9]{1,32}$/.test(name), `${name} is not a valid name`);
  within(description, 1, 100, 'a description');
  within(options, 0, 25, 'options');
  unique(
    options.map((option) => option.name),
    'an option',
  );
  demand(
    !options.some((option, i) => option.required && i > 0 && !options[i - 1].required),
    'required options go first',
  );
  demand(!autocomplete || choices.length === 0, 'autocomplete rules out choices');
  checkChoices(choices);
  const own = [name, description, ...choices.flatMap((choice) => [choice.name, choice.value])].join('').length;
  const size = options.reduce((sum, option) => sum + checkCommand(option), own);
  demand(size <= 8000, 'a command may have 8000 characters');
  return size;
}
