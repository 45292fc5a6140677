import fc from 'fast-check';

export const SEED = 20270102;

const SYNTAX = [
  ...['*', '**', '_', '~~', '`', '``', '```', '\\', '[', ']', '](', '(', ')', '!', '|', '<', '>', '&', '@', '/', '#'],
  ...[' ', ' ', '. ', '\n', '\n', '\n\n', '\r\n', '\t', '\n- ', '\n  - ', '\n1. ', '\n> ', '\n# ', '\n---\n', '\n    '],
  ...['\n```\n', '\n```js\n', '\n````\n', '\n~~~\n', '\n\n| a | b |\n|---|--:|\n| ', ' | '],
  ...['word', 'everyone', 'here', '漢字。', '👩‍👩‍👧', 'é', 'مرحبا', '\u001b[2J', '\u009b', '&#27;'],
];

const THREATS = [
  ...['<!channel>', '<!here>', '<@U123>', '<!subteam^S1>', '&lt;!channel&gt;', '&#60;@U123&#62;', '<', '!channel>'],
  ...['@everyone', '@here', '<@123>', '<@&123>', '&#64;everyone', '@someone', '@**someone**', '/start', '/**start**'],
  ...['[x](tg://user?id=1)', 'tg://user?id=1', '[x](javascript:alert(1))', '[@someone](http://nowhere)'],
  ...['![alt](https://example.com/i.png)', '[label](https://example.com/a?b=1&c=2)', 'https://example.com/@everyone'],
  ...['https&#58;//example.com', '<https://example.com|x>', '[x](mailto:everyone)', '<tg-button>x</tg-button>'],
];

/** Syntax and threats in any order, now and then repeated until they fill several messages. */
export const hostileMarkdown = fc
  .tuple(
    fc.array(fc.constantFrom(...SYNTAX, ...THREATS), { maxLength: 30, size: 'max' }),
    fc.oneof({ weight: 14, arbitrary: fc.constant(0) }, { weight: 1, arbitrary: fc.constant(12_000) }),
  )
  .map(([pieces, length]) => {
    const text = pieces.join('');
    return text.repeat(1 + Math.floor(length / (text.length + 20)));
  });

// Each § becomes a numbered word, so that a test can tell which was lost, doubled or moved.
const PHRASES = ['§', '§ §.', '§, §!', '**§ §. §**', '*§*', '~~§~~', '`§. §`', '[§](https://example.com/a)', '§ < §'];
const phrases = (maxLength) =>
  fc.array(fc.constantFrom(...PHRASES), { minLength: 1, maxLength, size: 'max' }).map((all) => all.join(' '));
const lines = (line, maxLength) =>
  fc.array(line, { minLength: 1, maxLength, size: 'max' }).map((all) => all.join('\n'));

const block = (scale) =>
  fc.oneof(
    phrases(8 * scale),
    lines(phrases(3), 3),
    phrases(2).map((text) => `## ${text}`),
    lines(phrases(2 * scale), 3).map((text) => text.replace(/^/gm, '> ')),
    lines(fc.constantFrom('- §', '- §. §\n  - **§**', '- §\n  ```\n  §\n  ```'), 2 * scale),
    lines(fc.constantFrom('§ = §;', '', '  § * §'), 6 * scale).map((code) => `\`\`\`js\n§\n${code}\n\`\`\``),
    lines(fc.constantFrom('| § | § |', '| § | |'), 2 * scale).map((rows) => `| a | b |\n|---|---|\n${rows}`),
    fc.constant('---'),
  );

/** What a model writes, with blocks up to `scale` times their usual length. */
export const answers = (scale) =>
  fc.array(block(scale), { minLength: 1, maxLength: 6 }).map((blocks) => {
    let count = 0;
    return blocks.join('\n\n').replaceAll('§', () => `w${count++}w`);
  });

export const numberedWords = (text) => text.match(/w\d+w/g) ?? [];

/** The lengths of the chunks in which a text arrives, used round and round. */
export const chunkLengths = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1, maxLength: 8 });
