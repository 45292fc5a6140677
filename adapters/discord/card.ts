import { type APIButtonComponent, type APIComponentInContainer, ButtonStyle, ComponentType } from 'discord.js';
import type { Button, Card, CardSection } from '../../src/channel/content.ts';
import { cut } from '../../src/support/text.ts';
import { escapeDiscordText } from './markdown.ts';
import type { Payload } from './payload.ts';

/** Over all the text displays of one message. */
const MAX_TEXT_CHARS = 4000;
const MAX_LABEL_CHARS = 80;
const MAX_BUTTON_URL_CHARS = 512;
const LINKS_FILE = 'links.txt';
const BLURPLE = 0x5865f2;
const STYLES = { primary: ButtonStyle.Primary, danger: ButtonStyle.Danger, plain: ButtonStyle.Secondary } as const;

type Link = Extract<Button, { url: string }>;

/**
 * A container with each section's buttons under its own text. A link that no button can hold goes into the text, or
 * into a file when there is no room. Where escaping alone would burst the limit, the text is set as code.
 */
export function renderCard(card: Card): Payload {
  const sections = card.sections.length > 0 ? card.sections : [{ text: card.summary }];
  const fitting = (texts: string[]) => (texts.join('').length <= MAX_TEXT_CHARS ? texts : undefined);
  const withLinks = (texts: string[]) =>
    fitting(sections.map((section, index) => lines(texts[index], ...looseLinks(section).map(maskedLink))));

  const texts = fitting(sections.map(formatted)) ?? sections.map(asCode);
  const linked = withLinks(texts);
  const components = sections.flatMap((section, index) => layOut(section, (linked ?? texts)[index], index));
  const links = linked ? [] : sections.flatMap(looseLinks);
  const files = links.length > 0 ? [linksFile(links)] : [];
  if (files.length > 0) components.push({ type: ComponentType.File, file: { url: `attachment://${LINKS_FILE}` } });

  const asks = sections.some(({ buttons }) => buttons?.length);
  return { components: [{ type: ComponentType.Container, accent_color: asks ? BLURPLE : null, components }], files };
}

function layOut({ buttons = [] }: CardSection, text: string | undefined, index: number): APIComponentInContainer[] {
  const row = buttons.filter((button) => !isLoose(button)).map(renderButton);
  const components: APIComponentInContainer[] = index > 0 ? [{ type: ComponentType.Separator }] : [];
  if (text) components.push({ type: ComponentType.TextDisplay, content: text });
  if (row.length > 0) components.push({ type: ComponentType.ActionRow, components: row });
  return components;
}

function renderButton(button: Button): APIButtonComponent {
  const base = { type: ComponentType.Button, label: cut(button.label, MAX_LABEL_CHARS) } as const;
  return 'url' in button
    ? { ...base, style: ButtonStyle.Link, url: button.url }
    : { ...base, style: STYLES[button.style ?? 'plain'], custom_id: button.action };
}

const lines = (...parts: (string | undefined)[]) => parts.filter(Boolean).join('\n');
const oneLine = (text: string) => escapeDiscordText(text.replace(/\s+/g, ' ').trim());

const formatted = ({ title, text, fields = [], note }: CardSection): string =>
  lines(
    title && `### ${oneLine(title)}`,
    text && escapeDiscordText(text),
    ...fields.map(({ label, value }) => `**${oneLine(label)}:**${literally(value)}`),
    ...(note?.split('\n').map((line) => line.trim() && `-# ${oneLine(line)}`) ?? []),
  );

/** Set apart from the card's own words, so that a value cannot pass for another field. */
function literally(value: string): string {
  if (value === '') return '';
  return /[`\n\r]|^\s|\s$/.test(value) ? `\n${codeBlock(value)}` : ` \`${value}\``;
}

const asCode = ({ title, text, fields = [], note }: CardSection): string => {
  const all = lines(title, text, ...fields.map(({ label, value }) => `${label}: ${value.replaceAll('\n', '↵')}`), note);
  return all && codeBlock(all);
};

/** Nothing escapes a fence inside a code block, so its last backtick becomes a grave accent of the same width. */
const codeBlock = (text: string) => `\`\`\`\n${text.replaceAll('```', '``ˋ')}\n\`\`\``;

/** Discord also refuses a button whose host has no dot, such as localhost. */
const isLoose = (button: Button): button is Link =>
  'url' in button && (button.url.length > MAX_BUTTON_URL_CHARS || !/^https?:\/\/[^/]+\./.test(button.url));

const looseLinks = ({ buttons = [] }: CardSection) => buttons.filter(isLoose);
const maskedLink = ({ label, url }: Link) => `[${oneLine(label)}](<${url.replace(/[\s<>]/g, encodeURIComponent)}>)`;

const linksFile = (links: Link[]) => ({
  name: LINKS_FILE,
  mediaType: 'text/plain',
  data: Buffer.from(links.map(({ label, url }) => `${label}\n${url}\n`).join('\n')),
});
