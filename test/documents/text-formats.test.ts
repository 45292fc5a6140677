import { gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { isReadable, MAX_DOCUMENT_BYTES, readDocument } from '../../src/documents/read.ts';
import { UserError } from '../../src/support/errors.ts';

const read = (name, content, mediaType?) => readDocument({ name, mediaType, data: Buffer.from(content) });
const textOf = async (...file) => (await read(...file)).sections.map(({ text }) => text).join('\n');

test.each([
  ['utf-8', '请在七天内申请退款'],
  ['utf-16', '请在七天内申请退款'],
  ['utf-16le', 'Refunds take seven days.'],
  ['gbk', '请在七天内申请退款'],
  ['big5', '請在七天內申請退款，我們會盡快處理。'],
  ['shift_jis', '返金は七日以内に申請してください'],
  ['euc-kr', '환불은 7일 이내에 신청해 주세요'],
  ['windows-1251', 'Возврат в течение семи дней'],
  ['windows-1252', 'Die Rückgabe ist möglich – für 5 € Gebühr.'],
])('text saved as %s reads the same', async (encoding, text) => {
  expect(await textOf('note.txt', iconv.encode(text, encoding))).toBe(text);
});

test('byte order marks, Windows line ends and terminal colours are dropped', async () => {
  expect(await textOf('a.txt', '\ufeffone\r\ntwo\r\n')).toBe('one\ntwo');
  expect(await textOf('ci.log', '\x1b[31merror\x1b[0m at step 2')).toBe('error at step 2');
});

test('a stray NUL does not change how the text around it is read', async () => {
  expect(await textOf('a.txt', 'The café refunds within 7 days.\0\nAsk José about it.')).toBe(
    'The café refunds within 7 days.\nAsk José about it.',
  );
});

test('a long file keeps an accent that comes only at its end', async () => {
  expect(await textOf('long.log', `${'plain line\n'.repeat(30_000)}café`)).toMatch(/line\ncafé$/);
});

test('Markdown is split at real headings and otherwise kept as written', async () => {
  const source = [
    '---\ntitle: Handbook\n---\nWelcome.',
    '# Returns',
    '## The `refund` *tool*',
    '```sh\n# not a heading\n```',
    'Fees\n----',
    'See [fees](https://example.com).',
    '## Closed on Sundays',
  ];
  expect(await read('handbook.md', source.join('\n\n'))).toEqual({
    title: 'Handbook',
    sections: [
      { text: 'Welcome.' },
      { heading: 'Returns > The refund tool', text: '```sh\n# not a heading\n```' },
      { heading: 'Returns > Fees', text: 'See [fees](https://example.com).' },
      { heading: 'Returns > Closed on Sundays', text: 'Closed on Sundays' },
    ],
    warnings: [],
  });
});

test('HTML gives what a reader sees, without menus and scripts', async () => {
  const page = `<title>Help &amp; returns</title><style>p { color: red }</style><nav><h2>Menu</h2>Home</nav>
    <h1>Re<b>turns</b></h1><script>track()</script><p>Within
      <i>seven</i> days.<p>Bring:<ul><li><p>the box</p><li>the receipt</ul>
    <h2>Fees</h2><table><tr><th>Item<th>Size<th>Fee<tr><td><p>Sofa</p><td><td>40&nbsp;&euro;</table><pre>a\n  b</pre>`;
  expect(await read('help.php', page, 'text/html; charset=utf-8')).toEqual({
    title: 'Help & returns',
    sections: [
      { heading: 'Returns', text: 'Within seven days.\n\nBring:\n\n- the box\n\n- the receipt' },
      { heading: 'Returns > Fees', text: '| Item | Size | Fee\n| Sofa | | 40 €\n\na\n  b' },
    ],
    warnings: [],
  });
});

test('raised and struck numbers do not run into their neighbours', async () => {
  const page = '10<sup>6</sup> by the 1<sup>st</sup>, for <del>50</del><ins>60</ins>';
  expect(await textOf('a.html', page)).toBe('10^6 by the 1st, for ~~50~~60');
});

test('the cells beside merged ones stay in their columns', async () => {
  const page = `<table><tr><th>Region<th>Country<th>Fee<tr><td rowspan=2>EU<td>DE<td>5<tr><td>FR<td>6
    <tr><td colspan=2>Others<td>9</table>`;
  expect(await textOf('a.html', page)).toBe('| Region | Country | Fee\n| EU | DE | 5\n| | FR | 6\n| Others | | 9');
});

test.each([
  ['commas', 'Order,Note\nORD-1,"late, again"\nORD-2,\n'],
  ['semicolons and empty rows', 'Order;Note\r\n\r\nORD-1;late, again\r\n;\r\nORD-2;\r\n'],
  ['tabs', 'Order\tNote\nORD-1\t"late,\nagain"\nORD-2\t'],
  ['a named delimiter', 'sep=;\nOrder;Note\nORD-1;late, again\nORD-2;'],
])('CSV with %s names the column of each value', async (_, source) => {
  expect(await textOf('orders.csv', source)).toBe('Order | Note\nOrder: ORD-1 | Note: late, again\nOrder: ORD-2');
});

test('a title above a CSV header is kept and not taken for the header', async () => {
  expect(await textOf('orders.csv', 'March orders\nExported today\n\nOrder;Total\nORD-1;4,50\n')).toBe(
    'March orders\nExported today\nOrder | Total\nOrder: ORD-1 | Total: 4,50',
  );
});

test.each([
  ['empty.txt', '', 'it is empty'],
  ['blank.md', ' \n\n', 'it has no text'],
  ['app.html', '<div id="app"></div><script>start()</script>', 'it has no text'],
  ['packed.txt', gzipSync('Refunds take seven days.'), 'its content is not text'],
  ['photo.png', 'x', 'its format is not supported'],
  ['huge.txt', new Uint8Array(MAX_DOCUMENT_BYTES + 1), 'it is larger than 25 MB'],
  ['deep.html', '<b>'.repeat(6000), 'its elements are nested more than'],
  ['open.csv', 'a,b\n1,"2\n3,4', 'a quote in row 2 is never closed'],
  ['stray.tsv', 'a\tb\n"Big" TV\t1\nDesk\t"oak"', 'a quote in row 2 is never closed'],
])('%s is refused with the reason', async (name, content, reason) => {
  const error = await read(name, content).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toContain(`Cannot read ${name}: ${reason}`);
});

test.each([
  ['REPORT.PDF', undefined, true],
  ['main.ts', 'video/mp2t', true],
  ['Dockerfile', 'text/plain', true],
  ['download', 'application/problem+json', true],
  ['sheet.xlsx', 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet', false],
  ['photo.png', 'image/png', false],
  ['download', undefined, false],
])('isReadable for %s as %s is %s', (name, mediaType, expected) => {
  expect(isReadable({ name, mediaType })).toBe(expected);
});
