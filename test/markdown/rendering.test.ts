import { describe, expect, test } from 'vitest';
import { escapeDiscordText, toDiscordParts } from '../../adapters/discord/markdown.ts';
import { slackStreamDelta, toSlackParts } from '../../adapters/slack/markdown.ts';
import { escapeTelegramText, toTelegramParts } from '../../adapters/telegram/markdown.ts';
import { toTerminalText } from '../../adapters/terminal/markdown.ts';
import { commonMark, readTelegram, stream } from './readers.ts';

const slack = (text) => toSlackParts(text).map(({ markdown }) => markdown);
const telegram = (text) => toTelegramParts(text).map(({ html }) => html);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

describe('text', () => {
  test('angle brackets and ampersands stay text beside a link in bold', () => {
    const text = 'Ask <a@example.com> if a < b && c, **see [docs](https://example.com/?a=1&b=2)** <b>x</b>';
    expect(toTelegramParts(text)).toEqual([
      {
        html: 'Ask &lt;a@example.com&gt; if a &lt; b &amp;&amp; c, <b>see <a href="https://example.com/?a=1&amp;b=2">docs</a></b> &lt;b&gt;x&lt;/b&gt;',
        plain: 'Ask <a@example.com> if a < b && c, see docs (https://example.com/?a=1&b=2) <b>x</b>',
      },
    ]);
    expect(slack(text)).toEqual([
      'Ask &lt;a@example.com&gt; if a &lt; b && c, **see [docs](https://example.com/?a=1&b=2)** &lt;b&gt;x&lt;/b&gt;',
    ]);
  });

  test('what people copy gets no invisible character', () => {
    const text = 'a@here.com order_id_7 /var/log/app https://example.com/__init__.py `<!here> @bob /start`';
    const shown = [...slack(text), ...toDiscordParts(text), ...telegram(text)].join();
    expect(shown + escapeTelegramText('a@example.com /var/log/app')).not.toMatch(/\p{Cf}/u);
    expect(toDiscordParts(text)[0]).toContain('order_id_7 /var/log/app <https://example.com/__init__.py>');
  });

  test('Telegram shows mentions and commands as code', () => {
    expect(telegram('Ask @alice, or /approve@bot and/or not')).toEqual([
      'Ask <code>@alice</code>, or <code>/approve@bot</code> and/or not',
    ]);
  });

  test('Telegram shows the address of a link that it would drop', () => {
    expect(telegram('[Open](http://localhost:3000/x)')).toEqual(['Open (<code>http://localhost:3000/x</code>)']);
  });

  test('an image becomes a link, and a link to another scheme stays text', () => {
    const text = '![chart](https://example.com/c.png) [x](file:///etc)';
    expect(slack(text)).toEqual(['[chart](https://example.com/c.png) \\[x\\](file:///etc)']);
    expect(slack('Look\\![x](https://example.com/)')).toEqual(['Look\\![x](https://example.com/)']);
  });

  test('bold that ends in full-width punctuation is bold', () => {
    expect(telegram('**注意：**请稍候')).toEqual(['<b>注意：</b>请稍候']);
    expect(commonMark.renderInline(slack('**注意：**请稍候')[0])).toBe('<strong>注意</strong>：请稍候');
  });

  test('asterisks between digits are arithmetic', () => {
    expect(telegram('60*60*24, 2**10 or 2**20: **86400** s')).toEqual(['60*60*24, 2**10 or 2**20: <b>86400</b> s']);
  });

  test('a cell breaks its line at <br>, unless that is code or escaped', () => {
    const table = '| Tag | Use |\n|-|-|\n| `<br>` \\<br\\> | [a](https://example.com/)<br>b<BR />c |';
    expect(toTerminalText(table)).toBe('Tag: <br> <br>\nUse: a (https://example.com/)\nb\nc');
  });

  test('bars in the last cell of a row all arrive', () => {
    expect(toTerminalText('| A | B |\n|-|-|\n| or | `a || b \\| c` | |')).toContain('or  a || b | c');
  });

  test('lists keep their numbers, nesting and check boxes', () => {
    expect(toTerminalText('3. a\n   - [x] b\n4. c\n\n> d')).toBe('3. a\n   • ☑ b\n4. c\n\n│ d');
  });

  test('Discord shows plain text literally', () => {
    expect(escapeDiscordText('# a\n-# b ||c|| <@1>')).toBe('\\# a\n\\-# b \\|\\|c\\|\\| \\<\\@1>');
  });

  test.each(['>', '- ', '[', '![', '*'])('text behind thousands of %j is kept', (mark) => {
    expect(toDiscordParts(`${mark.repeat(3000)}kept`).join()).toContain('kept');
  });

  test('an empty answer has no parts', () => {
    expect([...slack(' \n'), ...toDiscordParts(''), ...telegram('')]).toEqual([]);
  });
});

describe('tables', () => {
  test('columns line up with wide characters, and a surplus cell is kept', () => {
    expect(toDiscordParts('| name | n |\n|---|--:|\n| 太郎くん | 5 |\n| 👍 | 1|2 |')).toEqual([
      '```\nname        n\n--------  ---\n太郎くん    5\n👍        1|2\n```',
    ]);
  });

  test('a table too wide for a phone gets a paragraph a row', () => {
    const note = 'a remark that goes on for longer than a phone is wide';
    expect(toDiscordParts(`| Id | Note |\n|-|-|\n| 1 | ${note} |\n| 2 | |`)).toEqual([
      `**Id: 1**\nNote: ${note}\n\n**Id: 2**`,
    ]);
  });

  test('Slack gets one table a message, with no empty cell', () => {
    const table = '| a | b |\n| --- | --- |\n| 1 | – |';
    expect(slack('|a|b|\n|-|-|\n|1||\n\n'.repeat(2))).toEqual([table, table]);
  });

  test('55 small tables stay under 50 blocks a message on Slack', () => {
    const parts = slack(times(55, (n) => `Table ${n}\n\n|a|b|\n|-|-|\n|${n}|x|`).join('\n\n'));
    const counts = parts.map((part) =>
      commonMark.parse(part, {}).filter(({ level, nesting }) => level === 0 && nesting >= 0),
    );
    expect(counts.map(({ length }) => length)).toEqual([45, 44, 21]);
  });

  test('a table past 100 rows reaches Slack as aligned text', () => {
    const [part] = slack(`|n|\n|-|\n${times(150, (n) => `|${n}|`).join('\n')}`);
    expect(part).toBe(`\`\`\`\nn\n---\n${times(150, String).join('\n')}\n\`\`\``);
  });
});

describe('splitting', () => {
  const code = times(300, (n) => (n % 7 === 3 ? '' : `  const value${n} = a < b && c * ${n};`)).join('\n');

  test.each(['ts', `ts ${'x'.repeat(2500)}`])('code is fenced in each part and joins up to the source (%#)', (info) => {
    const source = `\`\`\`${info}\n${code}\n\`\`\``;
    const parts = toDiscordParts(source);
    expect(Math.max(...parts.map(({ length }) => length))).toBeLessThanOrEqual(2000);
    expect(parts.flatMap((part) => /```ts\n(.*)\n```$/s.exec(part)?.[1] ?? []).join('\n')).toBe(code);
  });

  test('code joins up to the source on Telegram', () => {
    const parts = telegram(`\`\`\`\n${code}\n\`\`\``);
    expect(parts.length).toBeGreaterThan(1);
    expect(parts.map((html) => readTelegram(html).text).join('\n')).toBe(code);
  });

  test('a quote and a style are closed and opened again', () => {
    const parts = toDiscordParts(`> **${'word '.repeat(900)}end**`);
    expect(parts).toHaveLength(3);
    for (const part of parts) expect(part).toMatch(/^> \*\*word [a-z ]+(?:word|end)\*\*$/);
  });

  test('a block that fits in a message is not cut, and takes its heading along', () => {
    const paragraph = 'word '.repeat(300).trim();
    expect(toDiscordParts(`${paragraph}\n\n# Next\n\n${paragraph}`)).toEqual([paragraph, `# Next\n\n${paragraph}`]);
  });

  test.each(['👩‍👩‍👧', '🇯🇵', 'e\u0301', 'กำ'])('a run of %s is cut between graphemes', (grapheme) => {
    const parts = toDiscordParts(grapheme.repeat(1500), 1);
    expect(parts.join('')).toBe(grapheme.repeat(1500));
    expect(parts.map((part) => part.replaceAll(grapheme, '')).join('')).toBe('');
  });

  test('a URL longer than a message arrives as text', () => {
    const path = 'a'.repeat(5000);
    expect(toDiscordParts(`[x](https://example.com/${path})`).join('')).toContain(path);
  });
});

describe('a Slack stream', () => {
  test('flows by sentence, item and line of code, and waits for a style to close', () => {
    expect(stream('One. **Two. Three.** Four\n\n- a\n- b\n\n```js\nx\n\ny\n```\nEnd', [1])).toEqual([
      ...['One.', ' **Two. Three.**', ' Four\n\n', '- a\n', '- b\n\n'],
      ...['```js\nx', '\n\ny', '\n```\n\n', 'End'],
    ]);
  });

  test('flows through a long paragraph that has no sentences', () => {
    const text = 'word '.repeat(1000).trim();
    const deltas = stream(text, [50]);
    expect(deltas.join('')).toBe(text);
    expect(Math.max(...deltas.map(({ length }) => length))).toBeLessThan(700);
  });

  test('does not depend on what lies before its offset', () => {
    const { offset } = slackStreamDelta('```\nfirst\n', 0, false);
    expect(slackStreamDelta(`${'?'.repeat(offset)}\n*second*\n`, offset, false).text).toBe('\n*second*');
  });

  test('shows addresses as code, since it cannot switch previews off', () => {
    expect(stream('See [this](https://example.com/a) or example.com/b.', [3]).join('')).toBe(
      'See this (`https://example.com/a`) or `example.com/b`.',
    );
  });
});
