import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createIndex } from '../../src/search/search-index.ts';
import { termsOf } from '../../src/search/terms.ts';

function indexOf(texts) {
  const index = createIndex();
  for (const text of texts) index.add(text, [{ terms: termsOf(text) }]);
  return index;
}

const find = (texts, query, limit = 10) =>
  indexOf(texts)
    .search(query, limit)
    .map(({ item }) => item);

test.each([
  ['policies', 'Our policy is short', 'The pool is shut'],
  ['paying', 'Pay it again', 'Pages are green'],
  ['Häuser', 'Das Haus ist alt', 'Der Hund ist alt'],
  ['Erstattung', 'Der Rückerstattungsantrag ist da', 'Der Versand ist frei'],
  ['devoluciones', 'La devolución de la compra', 'El envío es gratis'],
  ['возвраты', 'Срок возврата и обмена', 'Доставка бесплатна'],
  ['сравнения', 'Таблица для сравнения', 'Доставка бесплатна'],
  ['كتاب', 'هذا الكتاب في المتجر', 'الشحن مجاني'],
  ['CAFE', 'Meet at the café', 'Meet at the cave'],
  ['STRASSE', 'Die Straße', 'Die Stadt'],
  ['hoan tien', 'Hoàn tiền trong bảy ngày', 'Giao hàng miễn phí'],
  ['warrenty', 'The warranty lasts a year', 'The warehouse is shut'],
  ['退款', '请在七天内申请退款', '订单明天发货'],
  ['怎么申请退款', '请在七天内申请退款', '订单明天发货'],
  ['返金', '返金は七日以内です', '配送は無料です'],
  ['환불', '환불은 7일 이내에', '배송은 무료입니다'],
  ['คืนเงิน', 'ขอคืนเงินได้ภายในเจ็ดวัน', 'จัดส่งฟรี'],
  ['1042', 'ORD-1042 is late', 'ORD-10420 is late'],
  ['what is the fee', 'A fee applies', 'What is the time'],
  ['the who', 'The Who played', 'Nobody played'],
])('%s finds "%s" and not "%s"', (query, wanted, other) => {
  expect(find([other, wanted], query)).toEqual([wanted]);
});

test.each([
  ['ORD-1042', 'ORD-1042 is late now', 'ORD-7 has 1042 items'],
  ['v2.3.1', 'Fixed in v2.3.1', 'Fixed in v2.1.3'],
  ['refundOrder', 'Call refund_order', 'Call cancel_order'],
  ['policies', 'Our policy', 'The police'],
  ['billing', 'About billing', 'About bills'],
  ['gift card', 'red blue green gift card', 'gift red blue green card'],
])('%s ranks "%s" above "%s"', (query, better, worse) => {
  expect(find([worse, better], query)).toEqual([better, worse]);
});

test('a weighted field counts for more', () => {
  const index = createIndex();
  index.add('in text', [{ terms: ['shipping'], weight: 2 }, { terms: ['refund'] }]);
  index.add('in title', [{ terms: ['refund'], weight: 2 }, { terms: ['shipping'] }]);
  expect(index.search('refund', 1)).toEqual([{ item: 'in title', score: expect.any(Number) }]);
});

test('what is added after a search is found by the next one', () => {
  const index = indexOf([]);
  expect(index.search('refunds', 5)).toEqual([]);
  index.add('new', [{ terms: termsOf('Refund rules') }]);
  expect(index.search('refunds', 5)).toHaveLength(1);
});

test('a query without terms finds nothing', () => {
  expect(find(['Refunds', ''], ' ?! ')).toEqual([]);
});

test('exactly the entries that hold a term are found, best first, and a limit keeps the best', () => {
  const entries = fc.array(fc.array(fc.nat(9), { maxLength: 12 }), { maxLength: 300, size: 'max' });
  fc.assert(
    fc.property(entries, fc.nat(20), (numbers, limit) => {
      const texts = numbers.map((list, position) => `n${position} ${list.join(' ')}`);
      const index = indexOf(texts);
      const all = index.search('3 7', 1000);
      expect(all.map(({ item }) => item).sort()).toEqual(texts.filter((text) => / [37]/.test(text)).sort());
      expect(all).toEqual(all.toSorted((a, b) => b.score - a.score));
      expect(index.search('3 7', limit)).toEqual(all.slice(0, limit));
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('any text is found by itself', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme', minLength: 1, maxLength: 30 }), (text) => {
      expect(find([text], text)).toEqual(termsOf(text).length > 0 ? [text] : []);
    }),
    { seed: 1 },
  );
});
