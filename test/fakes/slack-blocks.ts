// Block Kit as Slack checks it and as a reader sees it, for the blocks that Errand may send.
import { z } from 'zod';

const chars = (max) => z.string().min(1).max(max);
const plain = (max) =>
  z.strictObject({ type: z.literal('plain_text'), text: chars(max), emoji: z.boolean().optional() });
const text = z.union([plain(3000), z.strictObject({ type: z.literal('mrkdwn'), text: chars(3000) })]);
const block = (type, shape = {}) =>
  z.strictObject({ type: z.literal(type), block_id: chars(255).optional(), ...shape });
const element = (type, shape) => z.strictObject({ type: z.literal(type), action_id: chars(255), ...shape });
const distinct = (key) => (list) => {
  const ids = list.flatMap((item) => item[key] ?? []);
  return new Set(ids).size === ids.length;
};

const button = element('button', {
  text: plain(75),
  value: chars(2000).optional(),
  url: z.url().max(3000).optional(),
  style: z.enum(['primary', 'danger']).optional(),
});
const span = z.strictObject({
  type: z.literal('text'),
  text: z.string().min(1),
  style: z.partialRecord(z.enum(['bold', 'italic', 'strike', 'code']), z.boolean()).optional(),
});
const richLine = z.strictObject({
  type: z.enum(['rich_text_section', 'rich_text_preformatted']),
  elements: z.array(span).min(1),
});
const option = z.strictObject({ text: plain(75), value: chars(150) });
const options = z.array(option).min(1).max(100);
const input = z.discriminatedUnion('type', [
  element('plain_text_input', { multiline: z.boolean().optional(), initial_value: chars(3000).optional() }),
  element('static_select', { options, initial_option: option.optional() }),
  element('multi_static_select', { options, initial_options: options.optional() }),
]);

const anywhere = [
  block('divider'),
  block('section', { text }),
  block('context', { elements: z.array(text).min(1).max(10) }),
  block('rich_text', { elements: z.array(richLine).min(1) }),
  block('actions', { elements: z.array(button).min(1).max(25).refine(distinct('action_id')) }),
] as const;
const inputBlock = block('input', {
  label: plain(2000),
  hint: plain(2000).optional(),
  optional: z.boolean().optional(),
  element: input,
});

export const messageBlocks = z
  .array(z.discriminatedUnion('type', [...anywhere, block('markdown', { text: chars(12_000) })]))
  .max(50);

export const modal = z.strictObject({
  type: z.literal('modal'),
  callback_id: chars(255),
  private_metadata: z.string().max(3000),
  title: plain(24),
  submit: plain(24),
  blocks: z
    .array(z.discriminatedUnion('type', [...anywhere, inputBlock]))
    .max(100)
    .refine(distinct('block_id')),
});

export const streamChunks = z.array(
  z.discriminatedUnion('type', [
    z.strictObject({ type: z.literal('markdown_text'), text: chars(12_000) }),
    z.strictObject({
      type: z.literal('task_update'),
      id: chars(256),
      title: chars(256),
      status: z.enum(['pending', 'in_progress', 'complete', 'error']),
    }),
  ]),
);

export const escapeEntities = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
const unescapeEntities = (text) => text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');

/** What a reader sees of a block. */
export function read(node): string {
  if (node.type === 'markdown') return unescapeEntities(node.text.replace(/\\([!-/:-@[-`{-~])/g, '$1'));
  if (node.type === 'mrkdwn') return unescapeEntities(node.text);
  if (node.type === 'actions') return '';
  if (node.elements) return node.elements.map(read).join(node.type === 'rich_text' ? '\n' : '');
  return typeof node.text === 'object' ? read(node.text) : (node.text ?? '');
}

const interpreted = (node): string[] =>
  ['markdown', 'mrkdwn'].includes(node?.type)
    ? [node.text]
    : [node?.text ?? [], node?.elements ?? []]
        .flat()
        .flatMap((child) => (typeof child === 'object' ? interpreted(child) : []));

/** What Slack would act on in a message, rather than only show. */
export function hazards({ text = '', blocks = [] }, mayUnfurl: boolean): string[] {
  const markup = blocks.flatMap(interpreted);
  const prose = markup.join('\n').replace(/^ *(`{3,})[^\n]*\n[\s\S]*?(^ *\1|$(?![\s\S]))|`[^`\n]+`/gm, '');
  return [
    [text, ...markup].some((part) => /<(@[UW]|!(channel|here|everyone|subteam))/.test(part)) && 'a live ping',
    /(?<!\\)!\[[^\]]*\]\(/.test(prose) && 'an image',
    mayUnfurl && /https?:\/\/|www\.\w/.test(prose + text) && 'a link that may unfurl',
  ].filter((hazard) => hazard !== false);
}
