import type { InlineKeyboardButton, InlineKeyboardMarkup } from 'grammy/types';
import type { Button, Card, CardSection } from '../../src/channel/content.ts';
import { escapeHtml } from '../../src/markdown/escape.ts';
import { breakTriggers } from './markdown-triggers.ts';
import { joinTexts, type Outgoing, type Text, toText } from './text.ts';

/** Telegram's 4,096, less room for the mark of a repeat. */
const MAX_CARD_CHARS = 4000;
const BUTTONS_PER_ROW = 2;

/** Telegram looks for no mentions in code, so it shows every character as it is. */
const literal = (words: string, tag: 'code' | 'pre'): Text => ({
  html: `<${tag}>${escapeHtml(words)}</${tag}>`,
  plain: breakTriggers(words),
});

const hasContent = ({ title, text, fields }: CardSection) => Boolean(title || text || fields?.length);

/** Telegram refuses a whole message over a button that leads to a host such as `localhost`. */
const isLocalLink = (button: Button): button is Button & { url: string } =>
  'url' in button && !/^https?:\/\/[^/:]+\./.test(button.url);

/** All buttons stand below the text, so where there are several sections, numbers tie the two together. */
export function renderCard({ summary, sections }: Card): Outgoing<InlineKeyboardMarkup> {
  const items = sections.filter(hasContent);
  const numbered = items.length > 1 && items.some(({ buttons }) => buttons?.length);
  const prefixOf = (section: CardSection) =>
    numbered && hasContent(section) ? `${items.indexOf(section) + 1} · ` : '';

  const rows = sections.flatMap((section) => toRows(section.buttons ?? [], prefixOf(section)));
  const markup = rows.length > 0 ? { inline_keyboard: rows } : undefined;
  const draw = (write: Writer) =>
    joinTexts(
      sections.map((section) => renderSection(section, prefixOf(section), write)),
      '\n\n',
    );
  const text = draw(styled);
  if (text.plain.length <= MAX_CARD_CHARS) return { text: text.plain ? text : toText(summary), markup };
  // Breaking up hundreds of mentions made it too long. One block of code needs no such characters.
  return { text: literal(draw((words) => ({ html: words, plain: words })).plain, 'pre'), markup };
}

type Writer = (words: string, tag?: 'b' | 'i' | 'code' | 'pre') => Text;

const styled: Writer = (words, tag) => (tag === 'code' || tag === 'pre' ? literal(words, tag) : toText(words, tag));

function renderSection(section: CardSection, prefix: string, write: Writer): Text {
  const { title = '', text = '', fields = [], note = '', buttons = [] } = section;
  const links = buttons.filter(isLocalLink).map(({ label, url }) => ({ label, value: url }));
  const fieldLines = [...fields, ...links].map(({ label, value }) =>
    value.includes('\n')
      ? joinTexts([write(`${label}:`), write(value, 'pre')], '\n')
      : joinTexts([write(`${label}:`), write(value, 'code')], ' '),
  );
  const heading = title ? [write(prefix + title, 'b'), write(text)] : [write(prefix + text)];
  return joinTexts([...heading, ...fieldLines, write(note, 'i')], '\n');
}

function toRows(buttons: Button[], prefix: string): InlineKeyboardButton[][] {
  const keys = buttons
    .filter((button): boolean => !isLocalLink(button))
    .map((button) => ({
      text: prefix + button.label,
      style: button.style,
      ...('url' in button ? { url: button.url } : { callback_data: button.action }),
    }));
  return Array.from({ length: Math.ceil(keys.length / BUTTONS_PER_ROW) }, (_, row) =>
    keys.slice(row * BUTTONS_PER_ROW, (row + 1) * BUTTONS_PER_ROW),
  );
}
