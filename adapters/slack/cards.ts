import type { types } from '@slack/bolt';
import type { Button, Card, CardSection } from '../../src/channel/content.ts';
import { MAX_TEXT_CHARS, plainText, smallPrint } from './blocks.ts';
import { withoutLinks } from './links.ts';
import { escapeSlackText } from './markdown.ts';
import { notification, type Post } from './render.ts';

const BUTTON_LABEL_CHARS = 75;
const INLINE_VALUE_CHARS = 60;
/** A character takes at most two units, so each piece fits one element. */
const NOTE_PIECE = new RegExp(`.{1,${MAX_TEXT_CHARS / 2}}`, 'gsu');

/** Cards are rich text, the one form that Slack shows literally: no escaping, no emoji codes, no links. */
export function renderCard({ summary, sections }: Card): Post {
  const blocks = sections.flatMap((section, index): types.KnownBlock[] =>
    index === 0 ? renderSection(section) : [{ type: 'divider' }, ...renderSection(section)],
  );
  return { blocks, text: notification(escapeSlackText(withoutLinks(summary))) };
}

function renderSection({ title, text, fields = [], note, buttons = [] }: CardSection): types.KnownBlock[] {
  const elements = [
    ...(title ? [line(bold(title))] : []),
    ...(text ? [line(literal(text))] : []),
    ...fields.flatMap(renderField),
  ];
  const blocks: types.KnownBlock[] = [];
  if (elements.length > 0) blocks.push({ type: 'rich_text', elements });
  if (note) blocks.push(smallPrint(...(note.match(NOTE_PIECE) ?? [])));
  if (buttons.length > 0) blocks.push({ type: 'actions', elements: buttons.map(renderButton) });
  return blocks;
}

/** A value is always boxed, so that none can pass for a further field. */
function renderField({ label, value }: { label: string; value: string }): types.RichTextBlockElement[] {
  const name = bold(`${label}: `);
  if (!value) return [line(name)];
  if (value.length <= INLINE_VALUE_CHARS && !/[\n\r]/.test(value)) return [line(name, literal(value, { code: true }))];
  return [line(name), { type: 'rich_text_preformatted', elements: [literal(value)] }];
}

const renderButton = (button: Button, index: number): types.Button => ({
  type: 'button',
  action_id: `button-${index}`,
  text: plainText(button.label, BUTTON_LABEL_CHARS),
  style: button.style,
  ...('url' in button ? { url: button.url } : { value: button.action }),
});

const literal = (text: string, style?: types.RichTextText['style']): types.RichTextText => ({
  type: 'text',
  text,
  style,
});
const bold = (text: string) => literal(text, { bold: true });
const line = (...elements: types.RichTextText[]): types.RichTextSection => ({ type: 'rich_text_section', elements });
