import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { escapeDiscordText, toDiscordParts, toDiscordPreview } from '../../adapters/discord/markdown.ts';
import { escapeSlackText, toSlackParts } from '../../adapters/slack/markdown.ts';
import { escapeTelegramText, toTelegramParts, toTelegramPreview } from '../../adapters/telegram/markdown.ts';
import { escapeTerminalText, toTerminalText } from '../../adapters/terminal/markdown.ts';
import { textOf } from '../../src/markdown/blocks.ts';
import { codeBlock, escapeMarkdown, inlineCode } from '../../src/markdown/escape.ts';
import { parse } from '../../src/markdown/parse.ts';
import { answers, chunkLengths, hostileMarkdown, numberedWords, SEED } from './arbitraries.ts';
import {
  commonMark,
  expectInertOnDiscord,
  expectInertOnSlack,
  expectInertOnTelegram,
  readTelegram,
  stream,
} from './readers.ts';

const check = (numRuns, ...property) => fc.assert(fc.property(...property), { seed: SEED, numRuns });
const reserves = fc.integer({ min: 0, max: 1000 });
const shortHostile = hostileMarkdown.map((text) => text.slice(0, 400));

describe('whatever the text, messages fit and cannot ping', () => {
  test('on Slack', () => {
    check(150, hostileMarkdown, (text) => {
      for (const { markdown, plain } of toSlackParts(text)) {
        expectInertOnSlack(markdown);
        expect(markdown.length).toBeLessThanOrEqual(11_000);
        expect(plain).not.toMatch(/[<>]/);
      }
      expect(escapeSlackText(text)).not.toMatch(/[<>]|(?<!\w)@(?:here|everyone)\b/);
    });
  });

  test('in a Slack stream cut anywhere, which has no link to preview either', () => {
    check(200, shortHostile, chunkLengths, (text, lengths) => {
      expect(expectInertOnSlack(stream(text, lengths).join(''))).toEqual([]);
    });
  });

  test('on Discord', () => {
    check(150, hostileMarkdown, reserves, (text, reserve) => {
      for (const [index, part] of toDiscordParts(text, reserve).entries()) {
        expectInertOnDiscord(part);
        expect(part.length).toBeLessThanOrEqual(index === 0 ? 2000 - reserve : 2000);
      }
      expectInertOnDiscord(escapeDiscordText(text));
    });
  });

  test('on Telegram', () => {
    check(150, hostileMarkdown, reserves, (text, reserve) => {
      for (const part of toTelegramParts(text, reserve)) expectInertOnTelegram(part, 4096 - reserve);
      expect(readTelegram(escapeTelegramText(text))).toMatchObject({ entities: 0, live: [] });
    });
  });

  test('in a preview of any beginning', () => {
    check(200, hostileMarkdown, fc.nat(600), fc.nat(300), (text, written, maxChars) => {
      const content = toDiscordPreview(text.slice(0, written), maxChars);
      expectInertOnDiscord(content);
      expect(content.length).toBeLessThanOrEqual(maxChars);
      expectInertOnTelegram(toTelegramPreview(text.slice(0, written), maxChars), maxChars);
    });
  });

  test('in a terminal, which is sent no control character', () => {
    check(200, shortHostile, (text) => {
      expect(toTerminalText(text) + escapeTerminalText(text)).not.toMatch(
        /(?![\t\n]|.\[(?:[1349]|2[2349]|3[69])m)\p{Cc}/u,
      );
    });
  });
});

describe('no text is lost', () => {
  test('every word arrives once, whole and in order, on every platform', () => {
    check(20, answers(60), reserves, (answer, reserve) => {
      const slack = toSlackParts(answer);
      const telegram = toTelegramParts(answer, reserve);
      const versions = [
        slack.map(({ markdown }) => markdown),
        slack.map(({ plain }) => plain),
        toDiscordParts(answer, reserve),
        telegram.map(({ html }) => readTelegram(html).text),
        telegram.map(({ plain }) => plain),
        [toTerminalText(answer)],
      ];
      for (const parts of versions) expect(parts.flatMap(numberedWords).join()).toBe(numberedWords(answer).join());
    });
  });

  test('a preview shows a beginning of the answer', () => {
    check(50, answers(4), fc.integer({ min: 60, max: 600 }), (answer, maxChars) => {
      for (const shown of [toDiscordPreview(answer, maxChars), toTelegramPreview(answer, maxChars).plain]) {
        const words = numberedWords(shown);
        expect(words).toEqual(numberedWords(answer).slice(0, words.length));
        if (words.length < numberedWords(answer).length) expect(shown).toMatch(/…$/);
      }
    });
  });

  test('a stream cut anywhere reads like the answer sent whole', () => {
    check(100, answers(1), chunkLengths, (linked, lengths) => {
      const answer = linked.replaceAll('(https://example.com/a)', '');
      const parts = toSlackParts(answer);
      fc.pre(parts.length === 1 && answer.split('|---|---|').length <= 2);
      expect(commonMark.render(stream(answer, lengths).join(''))).toBe(commonMark.render(parts[0].markdown));
    });
  });
});

describe("the core's own text", () => {
  const visible = (text) => text.replace(/\s/g, '');

  test('is shown literally once escaped', () => {
    check(200, shortHostile, (text) => {
      const blocks = parse(escapeMarkdown(text));
      expect(blocks.filter(({ type, marker, quoted }) => type !== 'text' || marker || quoted)).toEqual([]);
      expect(visible(blocks.map(({ spans }) => textOf(spans)).join(''))).toBe(visible(text));
    });
  });

  test('cannot break out of code', () => {
    check(200, shortHostile, (hostile) => {
      const text = hostile.replaceAll('\r', '');
      fc.pre(text.trim() !== '');
      expect(parse(codeBlock(text, 'js'))).toMatchObject([{ type: 'code', language: 'js', text }]);
      expect(parse(inlineCode(text))).toMatchObject([{ spans: [{ code: true, text: text.replaceAll('\n', ' ') }] }]);
    });
  });
});
