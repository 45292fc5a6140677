import fc from 'fast-check';
import { expect, test } from 'vitest';
import { termsOf } from '../../src/search/terms.ts';

test.each([
  ['Order ORD-1042.', 'order ord-1042 ord 1042'],
  ['snake_case camelCase', 'snake_case snake case camelcase camel case'],
  ['HTTPServer URLs', 'httpserver http server urls'],
  ['v2.3.1', 'v2.3.1 v2 3 1'],
  ['ＯＲＤ－７ re\u00adfund', 'ord-7 ord 7 refund'],
  ['用API退款', '用 api 退 退款 款'],
  ['ขอคืนเงิน', 'ขอ คืน เงิน'],
])('the terms of %s are %s', (text, terms) => {
  expect(termsOf(text).join(' ')).toBe(terms);
});

test('terms of any text can be stored joined by spaces', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary', maxLength: 200 }), (text) => {
      for (const term of termsOf(`a ${text}`)) expect(term).toMatch(/^[^\s\0\p{Surrogate}]+$/u);
    }),
    { seed: 1 },
  );
});

test.each(['x', '退', 'ก', 'a-'])('an endless run of %s gives short terms', (piece) => {
  const longest = termsOf(piece.repeat(20_000)).reduce((most, term) => Math.max(most, term.length), 0);
  expect(longest).toBeGreaterThan(0);
  expect(longest).toBeLessThanOrEqual(500);
});
