// What each platform would make of the output, written from its documented rules and sharing no code with the renderers.
import MarkdownIt from 'markdown-it';
import { expect } from 'vitest';
import { slackStreamDelta } from '../../adapters/slack/markdown.ts';

export const commonMark = new MarkdownIt({ html: true });
commonMark.validateLink = () => true;

export function stream(markdown, chunkLengths) {
  const deltas = [];
  for (let end = 0, offset = 0, turn = 0; end < markdown.length; turn++) {
    end += chunkLengths[turn % chunkLengths.length];
    const delta = slackStreamDelta(markdown.slice(0, end), offset, end >= markdown.length);
    offset = delta.offset;
    if (delta.text) deltas.push(delta.text);
  }
  return deltas;
}

const SLACK_PING = /<[@#]\w|<!(?:channel|here|everyone|subteam)/;

/** Returns the targets of the links. */
export function expectInertOnSlack(markdown) {
  expect(markdown).not.toMatch(SLACK_PING);
  const tokens = commonMark.parse(markdown, {}).flatMap((token) => token.children ?? token);
  expect(tokens.filter(({ type }) => /image|html/.test(type))).toEqual([]);
  const targets = tokens.filter(({ type }) => type === 'link_open').map((token) => token.attrGet('href'));
  expect(targets.filter((target) => !/^(?:https?|mailto):/.test(target))).toEqual([]);
  return targets;
}

export function expectInertOnDiscord(content) {
  const outsideCode = content.replace(/\\.|```[\s\S]+?```|(`+)[\s\S]*?[^`]\1(?!`)/g, (match) =>
    match.startsWith('\\') ? match : ' ',
  );
  expect(outsideCode).not.toMatch(/@(?:everyone|here)(?![\w-]*\.[a-z])|<@[!&]?\d/);
  const outsideLinks = outsideCode.replace(/\\.|<https?:\/\/[^\s>]+>/g, (match) => (match[0] === '<' ? '<>' : '?'));
  expect(outsideLinks).not.toMatch(/:\/\/|\]\((?!<>)|`/);
}

const TELEGRAM_TRIGGER = /(?<![\p{L}\p{N}_])@\w{2}|(?<![\p{L}\p{N}_/<>])\/\w+(?![\w/<>])|tg:\/\//gu;
const TAG = /^<(\/?)(b|i|s|a|code|pre|blockquote)(?: href="https?:[^"]+"| class="language-[^"]+")?>$/;

/** Parses HTML as strictly as the Bot API does. `live` is what Telegram would turn into a mention or a command. */
export function readTelegram(html) {
  const open = [];
  let text = '';
  let shielded = '';
  let entities = 0;
  for (const [index, piece] of html.split(/(<[^<>]*>)/).entries()) {
    if (index % 2 === 0) {
      if (/[<>]|&(?!amp;|lt;|gt;)/.test(piece)) throw new Error(`Unescaped text: ${piece}`);
      const decoded = piece.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
      text += decoded;
      shielded += (open.some((name) => /^(?:a|code|pre)$/.test(name)) ? 'y' : 'n').repeat(decoded.length);
      continue;
    }
    const [, closes, name] = TAG.exec(piece) ?? [];
    if (!name || (closes && open.pop() !== name)) throw new Error(`Bad tag: ${piece}`);
    if (!closes) open.push(name);
    if (!closes) entities++;
  }
  if (open.length > 0) throw new Error(`Unclosed tag: ${open}`);
  const live = [...text.matchAll(TELEGRAM_TRIGGER)]
    .filter(({ 0: match, index }) => !shielded.slice(index, index + match.length).includes('y'))
    .map(([match]) => match);
  return { text, entities, live };
}

export function expectInertOnTelegram({ html, plain }, maxChars) {
  const { text, entities, live } = readTelegram(html);
  expect(live).toEqual([]);
  expect(plain.match(TELEGRAM_TRIGGER)).toBeNull();
  expect(Math.max(text.length, plain.length)).toBeLessThanOrEqual(maxChars);
  expect(entities).toBeLessThanOrEqual(100);
}
